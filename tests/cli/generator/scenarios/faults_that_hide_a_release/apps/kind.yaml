apiVersion: nyl.niklasrosenstein.github.com/v1
kind: {{ values.nope }}
metadata:
  name: a
  namespace: apps
