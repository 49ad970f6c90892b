{% for cluster in ["eu", "us"] %}
---
apiVersion: argocd.nyl.niklasrosenstein.github.com/v1
kind: ApplicationGenerator
metadata:
  name: fleet
spec:
  destination:
    name: '{{ cluster }}'
    namespace: argocd
  source:
    repoURL: https://git.invalid/fleet.git
    path: apps
    pluginEnv:
      NYL_CLUSTER: '{{ cluster }}'
  applicationNameTemplate: '{{ cluster }}-{{ .release.name }}'
{% endfor %}
