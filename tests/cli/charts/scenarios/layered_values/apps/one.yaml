db: {host: one, port: 1}
list: [1, 2]
tpl: '{{ .Release.Name }}'
