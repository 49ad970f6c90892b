---
apiVersion: v1
kind: ConfigMap
metadata:
  name: board
data:
  legend: '{{pod}} {{release}} {{ release.version }}'
