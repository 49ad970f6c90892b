apiVersion: argocd.nyl.niklasrosenstein.github.com/v1
kind: ApplicationGenerator
spec:
  destination: {server: "https://k8s.invalid", namespace: argocd}
  sources:
    - repoURL: https://git.invalid/fleet.git
      targetRevision: main
      path: apps
    - repoURL: https://git.invalid/fleet.git
      targetRevision: 1.10
      path: apps
  labels:
    tier: 1
    public: no
---
apiVersion: argocd.nyl.niklasrosenstein.github.com/v1
kind: ApplicationGenerator
metadata:
  name: fleet
spec:
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  source:
    repoURL: https://git.invalid/fleet.git
    path: apps
  project: a
  project: b
