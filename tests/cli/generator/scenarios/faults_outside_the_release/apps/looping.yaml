{% for a in [1] %}
a: {{ nope }}
---
{% endfor %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: looping-{{ values.team }}
  namespace: apps
