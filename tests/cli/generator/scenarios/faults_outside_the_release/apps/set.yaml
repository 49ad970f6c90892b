apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: set-{{ values.team }}
  namespace: apps
{% set a = values.nope %} # Shared.
{% if values.nope %}
---
{% endif %}
