{% set n %}{{ values.team }}{% endset %}
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: {{ n | slug }}-set
  namespace: apps
