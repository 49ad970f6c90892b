{% if values.nope %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: a
  namespace: apps
{% endif %}
