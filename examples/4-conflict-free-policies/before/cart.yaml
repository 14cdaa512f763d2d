apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
spec:
  selector:
    matchLabels:
      app: cart
  template:
    metadata:
      labels:
        app: cart
        tier: web
    spec:
      securityContext:
        runAsUser: 500
      containers:
        - name: cart
          image: registry.example.com/cart:2.4
