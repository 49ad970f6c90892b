apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: plain
  namespace: apps

---
apiVersion: v1
kind: ConfigMap
metadata: {name: x}
data:
  a: b
