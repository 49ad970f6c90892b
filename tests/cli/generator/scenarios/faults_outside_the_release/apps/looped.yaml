apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: looped-{{ values.team }}
  namespace: apps
{% for a in values.nope %}
---
a: 1
{% endfor %}
