// Argo CD's settings and version, as the objects that install it state them: its ConfigMaps, its Deployments, and the
// ArgoCD resource from which OpenShift's operator makes those.

import { isMapping, listAt, own, textAt, valueAt } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";
import { isKind } from "../manifest/identity.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";
import { IGNORED_DIFFERENCES_PREFIX, isHonoured, SETTING } from "./setting_keys.ts";

type Entry = [key: string, value: unknown];

/** The settings that an object makes, by their keys. Undefined for an object that is no place for any. */
export function settingsIn(object: KubeObject): Record<string, string> | undefined {
  const entries = entriesIn(object);
  const honoured = entries?.filter(([key, value]) => value !== undefined && value !== null && isHonoured(key));
  return honoured && Object.fromEntries(honoured.map(([key, value]) => [key, String(value)]));
}

/** The version of Argo CD that an object installs, such as `3.4.3`. */
export function versionIn(object: KubeObject): string | undefined {
  if (isOperatorResource(object)) return plainVersion(textAt(object, ["spec", "version"]));
  if (!isComponent(object, "repo-server")) return undefined;
  // An image that was built on Argo CD's may have versions of its own, so only Argo CD's name is trusted.
  const tags = containersOf(object).map((it) => /(?:^|\/)argocd:([^@]+)/.exec(textAt(it, ["image"]) ?? "")?.[1]);
  const label = textAt(object, ["metadata", "labels", "app.kubernetes.io/version"]);
  return [...tags, label].map(plainVersion).find((it) => it !== undefined);
}

/** `3.4.3` for `v3.4.3-rc1`. Undefined for a tag such as `stable`, or a digest. */
export function plainVersion(tag: string | undefined): string | undefined {
  return /^v?([2-9]\.\d+(?:\.\d+)?)(?![\d.])/.exec(tag ?? "")?.[1];
}

function entriesIn(object: KubeObject): Entry[] | undefined {
  if (isKind(object, "", "ConfigMap")) {
    const name = metadataText(object, "name");
    return name === "argocd-cm" || name === "argocd-cmd-params-cm" ? entriesOf(object.data) : undefined;
  }
  if (isOperatorResource(object)) return operatorEntries(object.spec);
  if (isComponent(object, "repo-server") || isComponent(object, "applicationset-controller")) {
    return containersOf(object).flatMap(variableEntries);
  }
}

function isOperatorResource(object: KubeObject): boolean {
  return isKind(object, "argoproj.io", "ArgoCD");
}

function isComponent(object: KubeObject, component: string): boolean {
  return isKind(object, "apps", "Deployment") &&
    textAt(object, ["metadata", "labels", "app.kubernetes.io/name"]) === `argocd-${component}`;
}

function containersOf(deployment: KubeObject): unknown[] {
  return listAt(deployment, ["spec", "template", "spec", "containers"]);
}

function entriesOf(mapping: unknown): Entry[] {
  return isMapping(mapping) ? Object.entries(mapping) : [];
}

/** The variables into which argocd-cmd-params-cm is copied. They may also be set directly. */
const VARIABLES = new Map([
  ["ARGOCD_REPO_SERVER_ALLOW_OUT_OF_BOUNDS_SYMLINKS", SETTING.outOfBoundsLinks],
  ["ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE", SETTING.directoryBytes],
  ["ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES", SETTING.hiddenDirectories],
  ["ARGOCD_REPO_SERVER_OCI_LAYER_MEDIA_TYPES", SETTING.ociLayerTypes],
  ["ARGOCD_APPLICATIONSET_CONTROLLER_POLICY", SETTING.setPolicy],
  ["ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE", SETTING.setPolicyOverride],
  ["ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING", SETTING.newGitFileGlobbing],
]);

function variableEntries(container: unknown): Entry[] {
  return listAt(container, ["env"]).flatMap((variable): Entry[] => {
    const key = VARIABLES.get(textAt(variable, ["name"]) ?? "");
    return key === undefined ? [] : [[key, own(variable, "value")]];
  });
}

/** The fields of an ArgoCD resource that the operator copies to a key. */
const OPERATOR_FIELDS = {
  kustomizeBuildOptions: SETTING.kustomizeBuildOptions,
  resourceExclusions: SETTING.exclusions,
  resourceInclusions: SETTING.inclusions,
  resourceCustomizations: SETTING.customizations,
  resourceTrackingMethod: SETTING.trackingMethod,
  applicationInstanceLabelKey: SETTING.trackingLabel,
};

/** Later entries beat earlier ones, as `extraConfig` beats the fields. */
function operatorEntries(spec: unknown): Entry[] {
  const namespaces = listAt(spec, ["sourceNamespaces"]);
  return [
    ...Object.entries(OPERATOR_FIELDS).map(([field, key]): Entry => [key, own(spec, field)]),
    [SETTING.applicationNamespaces, namespaces.length > 0 ? namespaces.join(",") : undefined],
    ...listAt(spec, ["kustomizeVersions"])
      .map((it): Entry => [`kustomize.version.${own(it, "version")}`, own(it, "path")]),
    ...ignoredDifferenceEntries(own(spec, "resourceIgnoreDifferences")),
    ...["repo", "applicationSet"].flatMap((component) => variableEntries(own(spec, component))),
    ...entriesOf(own(spec, "cmdParams")),
    ...entriesOf(own(spec, "extraConfig")),
  ];
}

function ignoredDifferenceEntries(field: unknown): Entry[] {
  const entry = (
    name: string,
    rule: unknown,
  ): Entry => [IGNORED_DIFFERENCES_PREFIX + name, isMapping(rule) ? emitJson(rule) : undefined];
  const byKind = listAt(field, ["resourceIdentifiers"]).map((it) => {
    const name = [textAt(it, ["group"]), textAt(it, ["kind"])].filter(Boolean).join("_");
    return entry(name, own(it, "customization"));
  });
  return [entry("all", valueAt(field, ["all"])), ...byKind];
}
