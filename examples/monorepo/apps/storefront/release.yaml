apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: storefront
  namespace: shop
spec:
  include: [workload.yaml]
  argocd:
    applicationOverride:
      spec:
        ignoreDifferences:
          - group: apps
            kind: Deployment
            jsonPointers: [/spec/replicas]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: storefront
data:
  PUBLIC_URL: https://shop.{{ values.domain }}
  CLUSTER: {{ env.NYL_CLUSTER | default("local") | quote }}
