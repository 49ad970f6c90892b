apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: web
  namespace: apps
