apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: web
  namespace: apps
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  {% import "/shared/macros.j2" as app %}{% from "../../shared/macros.j2" import pair as both, port %}
  {{ app.pair("module", values.awkward) }}
  {{ both("named", "1.20") }}
  ports: {{ app.port }} {{ port }}
  banner: {{ app.banner }}
  upper: {{ app.banner | upper }}
  length: is {{ app.same(values.awkward) | length }}
  called: {% call app.boxed() %}{{ values.awkward }}{% endcall %}
  method: {{ app.each({"k": values.awkward}) }}
  {% set text = values.awkward %}{% filter indent(2) %}{% include "/shared/block.yaml" %}{% endfilter %}
