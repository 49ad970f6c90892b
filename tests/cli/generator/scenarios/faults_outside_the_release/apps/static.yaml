{% set a = values.nope %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: static-dev
  namespace: apps
---
a: {{ a }}
