apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: after3-{{ values.team }}
  namespace: apps
---
a: {% if nope %}{% endif %}
