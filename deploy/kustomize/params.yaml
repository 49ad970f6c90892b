# Both settings hold for every plugin of this Argo CD.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
data:
  # Send a plugin only the subtree that an Application's manifest-generate-paths annotation covers.
  reposerver.plugin.use.manifest.generate.paths: "true"
  # Never send Git's history.
  reposerver.plugin.tar.exclusions: .git
