# The one Application that is applied by hand. It renders apps.yaml, which generates all the others.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: root
  namespace: argocd
  annotations:
    # Watch the whole repository, and send only bootstrap/. Keep the space, and the copy in NYL_CMP_INPUTS.
    argocd.argoproj.io/manifest-generate-paths: /bootstrap; /
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: HEAD
    path: bootstrap
    plugin:
      name: nyl-v2
      env:
        - name: NYL_CMP_TEMPLATE_INPUT
          value: apps.yaml
        - name: NYL_CMP_INPUTS
          value: /bootstrap; /
        - name: NYL_CLUSTER
          value: dev
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
