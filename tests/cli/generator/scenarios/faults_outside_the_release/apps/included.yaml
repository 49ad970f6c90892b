apiVersion: nyl.niklasrosenstein.github.com/v1
kind: HelmChart
spec: {{ values.nope }}
