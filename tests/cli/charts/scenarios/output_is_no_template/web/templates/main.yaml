apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  braces: "{{ `{{ x }}` }}"
  first: &a text
  second: *a
defaultMode: 0640
