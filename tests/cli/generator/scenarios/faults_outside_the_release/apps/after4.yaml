apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: after4-{{ values.team }}
  namespace: apps
---
a: {{ 'x' * 10**9 }}
