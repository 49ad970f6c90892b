apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: checkout
  namespace: shop
spec:
  argocd:
    applicationOverride:
      spec:
        syncPolicy:
          +syncOptions: [ServerSideApply=true]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: {{ values.replicas }}
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
        - name: api
          image: {{ values.images.checkout }}
