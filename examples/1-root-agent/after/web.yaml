apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: delta
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nginx
          image: nginx:1.27
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL], add: [CHOWN] }
        - name: redis
          image: redis:7.4
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL], add: [CHOWN] }
        - name: tools
          image: ubuntu:24.04
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
