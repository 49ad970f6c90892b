apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  seen: {{ .Capabilities.KubeVersion.Version }} {{ if .Capabilities.APIVersions.Has "toml/v1" }}toml{{ end }}{{ if .Capabilities.APIVersions.Has "argo/v1" }}argo{{ end }}{{ if .Capabilities.APIVersions.Has "flag/v1" }}flag{{ end }}
