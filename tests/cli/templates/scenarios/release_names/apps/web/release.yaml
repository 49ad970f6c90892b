{% set suffix = profile %}{% from "/shared/names.j2" import named %}{% set full = release.name ~ "-map" %}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ full }}
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: {{ named("web") }}
  namespace: apps
spec:
  include:
    - more.yaml
