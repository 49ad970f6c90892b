a: {{ values.nope }}
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: before0-{{ values.team }}
  namespace: apps
