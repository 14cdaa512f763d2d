apiVersion: v1
kind: Pod
metadata:
  name: runner
  namespace: ci
spec:
  hostNetwork: true
  containers:
    - name: main
      image: registry.example.com/runner:1.4.0
---
apiVersion: v1
kind: Pod
metadata:
  name: probe
  namespace: sandbox
spec:
  hostNetwork: true
  containers:
    - name: main
      image: registry.example.com/probe:1.4.0
