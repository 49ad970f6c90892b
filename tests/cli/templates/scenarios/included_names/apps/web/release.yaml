apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: web
  namespace: apps
{% set size = "large" %}{% set count = env.NYL_COUNT %}
{% macro map(name) %}{% include "/shared/map.yaml" %}{% endmacro %}{{ map("a") }}
{% include ["absent.yaml", "/shared/board.yaml", "/shared/map.yaml"] %}{% include "absent.yaml" ignore missing %}