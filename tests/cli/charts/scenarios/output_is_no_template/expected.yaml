# Two fields of the ConfigMap that r.yaml renders to.
data:
  braces: "{{ x }}"
  first: text
  second: text
defaultMode: 416
