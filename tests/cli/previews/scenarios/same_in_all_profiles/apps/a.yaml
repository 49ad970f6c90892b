apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: a
  namespace: apps
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  k: old
  x: {{ values.x }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gated
data:
  k: {{ "old" if profile != "default" else "same" }}
