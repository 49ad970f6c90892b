a: {% if nope %}{% endif %}
---
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: before2-{{ values.team }}
  namespace: apps
