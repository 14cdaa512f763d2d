apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
  namespace: monitoring
spec:
  selector:
    matchLabels:
      app: node-agent
  template:
    metadata:
      labels:
        app: node-agent
    spec:
      containers:
        - name: agent
          image: registry.example.com/monitoring/node-agent:2.3.1
          securityContext:
            privileged: true
            runAsNonRoot: false
            runAsUser: 0
        - name: log-shipper
          image: registry.example.com/monitoring/log-shipper:1.8.0
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            runAsUser: 1000
---
apiVersion: v1
kind: Service
metadata:
  name: syslog
  namespace: monitoring
spec:
  type: NodePort
  selector:
    app: node-agent
  ports:
    - port: 5514
      nodePort: 30514
