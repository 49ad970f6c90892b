apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: priorities
  namespace: kube-system
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: customer-facing
value: 100000
description: Pods that customers wait for.
