# The data of the ConfigMap in apps/web/release.yaml.
module: &awkward |-
  a: "b" #c
  - {{ d }}
named: "1.20"
ports: 80 80
banner: |-
  is a: "b" #c
  - {{ d }}
upper: |-
  IS A: "B" #C
  - {{ D }}
length: is 19
called: |-
  <a: "b" #c
  - {{ d }}>
method: *awkward
included: *awkward
quoted: *awkward
nested: *awkward
