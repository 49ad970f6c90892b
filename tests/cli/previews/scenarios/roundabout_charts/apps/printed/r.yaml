apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: printed
  namespace: apps
---
{{ values.more | safe }}
