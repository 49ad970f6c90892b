a: {{ .values.team }}
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: before1-{{ values.team }}
  namespace: apps
