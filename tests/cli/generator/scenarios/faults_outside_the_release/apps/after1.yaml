apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: after1-{{ values.team }}
  namespace: apps
---
a: {{ .values.team }}
