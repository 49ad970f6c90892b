apiVersion: argocd.nyl.niklasrosenstein.github.com/v1
kind: ApplicationGenerator
metadata:
  name: fleet
spec:
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  source:
    repoURL: https://git.example.com/platform/fleet.git
    paths: [platform/*, apps/*]
  manifestGeneratePaths: inline
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
  releaseCustomization:
    deniedPaths:
      - spec.syncPolicy.managedNamespaceMetadata
      - spec.syncPolicy.automated.allowEmpty
