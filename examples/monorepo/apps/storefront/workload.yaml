apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
spec:
  replicas: {{ values.replicas }}
  selector:
    matchLabels: {app: storefront}
  template:
    metadata:
      labels: {app: storefront}
    spec:
      priorityClassName: customer-facing
      containers:
        - name: web
          image: {{ values.images.storefront }}
          envFrom:
            - configMapRef: {name: storefront}
          ports:
            - containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: storefront
spec:
  selector: {app: storefront}
  ports:
    - {port: 80, targetPort: 8080}
