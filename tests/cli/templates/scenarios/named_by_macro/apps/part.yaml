{% import "/shared/absent.j2" as absent %}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ release.name }}
