apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: aliased
  namespace: apps
---
apiVersion: x.test/v1
kind: Web
metadata:
  name: x
