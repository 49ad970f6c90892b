apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: escaped
  namespace: apps
---
apiVersion: "n\x79l.niklasrosenstein.github.com/v1"
kind: HelmChart
metadata:
  name: x
spec:
  chart:
    name: /charts/web
