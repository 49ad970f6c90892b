# The objects of apps/web/release.yaml in the profile prod, and the data of the second.
names: [web-prod-map, more]
data:
  of: apps
  helm: "{{ .Release.Name }} {{ .release.name }}"

# Parts of the fault of apps/own.yaml, and of apps/none.yaml.
fault:
  - release is undefined
  - Only a file with a NylRelease has it
