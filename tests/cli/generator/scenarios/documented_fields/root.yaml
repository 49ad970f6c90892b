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
    path: clusters/default
  labels:
    managed-by: nyl
  annotations:
    docs-url: https://wiki.example.test/apps
    team-slack: '#platform'
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
