apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: after2-{{ values.team }}
  namespace: apps
---
a: {% if %}
