{% set team = "shop" %}{% import "/shared/names.j2" as names %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: {{ names.of('a') }}
  namespace: apps
