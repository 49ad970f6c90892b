a: {{ 'x' * 10**9 }}
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: before3-{{ values.team }}
  namespace: apps
