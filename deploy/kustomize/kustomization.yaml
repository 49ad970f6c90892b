# Adds the sidecar to Argo CD's own manifests. In the kustomization that installs them:
#
#   components:
#     - path/to/deploy/kustomize
#   images:
#     - name: nyl
#       newName: REGISTRY/nyl
#       newTag: TAG
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: params.yaml
  - path: repo_server.yaml
