apiVersion: nyl.niklasrosenstein.github.com/v1
kind: HelmChart
metadata:
  name: x
spec:
  chart:
    name: /charts/web
