apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: a
  namespace: apps
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  k: new
