apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: payments
spec:
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: ledger
          image: registry.example.com/payments/ledger:3.2.0
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
