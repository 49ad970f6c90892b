{% if profile != "production" %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: off
  namespace: apps
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
{% endif %}
