apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: redirected
  namespace: apps
