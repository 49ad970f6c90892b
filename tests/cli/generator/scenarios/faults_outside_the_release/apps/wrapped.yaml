{% if true %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: wrapped-{{ values.team }}
  namespace: apps
---
a: {{ nope }}
{% endif %}
