apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: comment
  namespace: apps

---
apiVersion: v1
kind: ConfigMap
metadata: {name: x}
data:
  a: {{ env.NYL_A | default("b") }} # {{ values.text }}
