/** The keys of argocd-cm and argocd-cmd-params-cm that nyl honours. No other is read, since some hold secrets. */
export const SETTING = {
  kustomizeBuildOptions: "kustomize.buildOptions",
  kustomizeEnabled: "kustomize.enable",
  helmEnabled: "helm.enable",
  jsonnetEnabled: "jsonnet.enable",
  valueFileSchemes: "helm.valuesFileSchemes",
  exclusions: "resource.exclusions",
  inclusions: "resource.inclusions",
  customizations: "resource.customizations",
  trackingMethod: "application.resourceTrackingMethod",
  trackingLabel: "application.instanceLabelKey",
  globalProjects: "globalProjects",
  inClusterEnabled: "cluster.inClusterEnabled",
  applicationNamespaces: "application.namespaces",
  outOfBoundsLinks: "reposerver.allow.oob.symlinks",
  directoryBytes: "reposerver.max.combined.directory.manifests.size",
  hiddenDirectories: "reposerver.include.hidden.directories",
  ociLayerTypes: "reposerver.oci.layer.media.types",
  setPolicy: "applicationsetcontroller.policy",
  setPolicyOverride: "applicationsetcontroller.enable.policy.override",
  newGitFileGlobbing: "applicationsetcontroller.enable.new.git.file.globbing",
} as const;

/** These are followed by a group and kind, as in `apps_Deployment`, or by `all`. */
export const IGNORED_DIFFERENCES_PREFIX = "resource.customizations.ignoreDifferences.";
/** These are followed by the name that a source gives in `kustomize.version`. */
export const KUSTOMIZE_VERSION_PREFIXES = ["kustomize.path.", "kustomize.version."];

export function isHonoured(key: string): boolean {
  return Object.values<string>(SETTING).includes(key) ||
    [IGNORED_DIFFERENCES_PREFIX, ...KUSTOMIZE_VERSION_PREFIXES].some((prefix) => key.startsWith(prefix));
}

/** Those that change what an ApplicationSet's generators find. */
export const SETTINGS_OF_SETS = [SETTING.newGitFileGlobbing, SETTING.hiddenDirectories];
