apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: value
  namespace: apps

---
apiVersion: v1
kind: ConfigMap
metadata: {name: x}
data:
  a: {{ values.text }}
