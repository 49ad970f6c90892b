apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: b
  namespace: apps
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: b
data:
  only: {{ "new" if env.NYL_REGION == "eu" else "same" }}
