apiVersion: v1
kind: ConfigMap
metadata:
  name: more
data:
  of: "{{ release.namespace }}"
  helm: "{{ .Release.Name }} {{ .release.name }}"
