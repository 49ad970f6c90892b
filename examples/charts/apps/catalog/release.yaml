apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: catalog
  namespace: shop
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: HelmChart
metadata:
  name: catalog
spec:
  chart:
    name: service
  valueFiles:
    - values.yaml
  values:
    replicas: {{ values.replicas }}
    host: catalog.{{ values.domain }}
