apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: after5-{{ values.team }}
  namespace: apps
---
a: {{ open
