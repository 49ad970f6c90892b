{% if env.NYL_X is defined %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: x
  namespace: apps
{% else %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: y-else
  namespace: apps
{% endif %}
