{% if true %}{% set profile = "mine" %}{% endif %}
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: {{ profile }}
  namespace: apps
