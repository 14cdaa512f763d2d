apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  namespace: delta
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: agent
          image: registry.example.com/ops/agent:2.1.0
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
        - name: exporter
          image: registry.example.com/ops/agent-exporter:1.4.2
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
