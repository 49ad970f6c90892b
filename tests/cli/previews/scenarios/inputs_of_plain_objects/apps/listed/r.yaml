apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: listed
  namespace: apps

---
apiVersion: v1
kind: ConfigMap
metadata: {name: x}
{{ values.key }}: [{"apiVersion":"n\x79l.\x6eiklasrosenstein.github.com/v1","kind":"HelmChart","metadata":{"name":"x"},"spec":{"chart":{"name":"/charts/web"}}}]
