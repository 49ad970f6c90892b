# A release.
{% set r %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: printed-later
  namespace: apps
{% endset %}
---
{{ r }}