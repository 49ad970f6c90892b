# nyl: raw
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: raw
  namespace: apps
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  a: '{{pod}}'
