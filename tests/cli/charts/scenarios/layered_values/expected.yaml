# The values that the chart gets from apps/r.yaml.
texts:
  buffering: "off"
  value: "yes"
  "y": "n"
  tag: "4512e07"
  mode: "0o17"
  "<<": "a: b\n"
  url: https://x.invalid
db: {host: one, port: 2, user: shop}
list: [3]
tpl: "{{ .Release.Name }}"
kept: 1
