apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: after0-{{ values.team }}
  namespace: apps
---
a: {{ values.nope }}
