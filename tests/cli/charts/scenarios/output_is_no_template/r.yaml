apiVersion: nyl.niklasrosenstein.github.com/v1
kind: HelmChart
metadata:
  name: a
spec:
  chart:
    name: ./web
