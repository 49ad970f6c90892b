{% macro r(n) %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: {{ n }}
  namespace: apps
{% endmacro %}
---
{{ r("called-later") }}