// The Argo CD that a root belongs to, as far as the fleet's own objects and nyl.toml describe it.

import { compareText, isMapping } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import { isKind } from "../manifest/identity.ts";
import { parseYaml } from "../manifest/parse_yaml.ts";
import { type KubeObject, metadataText, type Resource } from "../manifest/resource.ts";
import { distinctPlugins, type Plugin, pluginsIn } from "./config_management_plugin.ts";
import { type Cluster, clusterOf, isSecretOfType, type Repository, repositoryOf } from "./installation_secrets.ts";
import { settingsIn, versionIn } from "./installation_workloads.ts";
import { SETTING, SETTINGS_OF_SETS } from "./setting_keys.ts";

export type { Cluster, Repository };

/** A value, and where it was read. */
export interface Stated {
  value: string;
  /** For people: "ConfigMap argocd-cm in platform/argocd/cm.yaml", or "nyl.toml". */
  origin: string;
}

export interface Installation {
  /** Such as `3.4.3` or `3.5`. Undefined if nothing tells. */
  version?: Stated;
  /** The namespace that Argo CD runs in. Undefined if nothing tells. */
  namespace?: Stated;
  /** The settings that nyl honours, under their keys in argocd-cm and argocd-cmd-params-cm. See `SETTING`. */
  settings: Record<string, Stated>;
  /** Whether argocd-cm is known, or something that stands for it. If so, a setting that is absent has its default. */
  hasConfigMap: boolean;
  /** Ordered by name. The local cluster is among them only if it has a Secret. */
  clusters: Cluster[];
  /** The AppProjects, ordered by name. `default` is among them only if the fleet deploys it. */
  projects: Resource[];
  repositories: Repository[];
  /** Other than nyl, in the order in which Argo CD asks them. */
  plugins: Plugin[];
  /** A sentence for each reason to think that the fleet deploys more of all this than nyl has seen. */
  gaps: string[];
}

/** What nyl.toml says of Argo CD. It beats what the fleet deploys. */
export interface Overrides {
  origin: string;
  version?: string;
  namespace?: string;
  settings?: Record<string, string>;
  /** The URL of each chart repository by its name. */
  helmRepositories?: Record<string, string>;
  plugins?: Plugin[];
}

export function isClusterSecret(object: KubeObject): boolean {
  return isSecretOfType(object, "cluster");
}

/** Whether an object is argocd-cm, or the ArgoCD resource from which an operator makes it. */
export function isMainSettings(object: KubeObject): boolean {
  return isKind(object, "argoproj.io", "ArgoCD") ||
    (isKind(object, "", "ConfigMap") && metadataText(object, "name") === "argocd-cm");
}

function isProject(object: KubeObject): boolean {
  return isKind(object, "argoproj.io", "AppProject");
}

/** Whether an object has a part in the `Installation`. */
export function configuresArgoCd(object: KubeObject): boolean {
  return isClusterSecret(object) || isSecretOfType(object, "repository") || isProject(object) ||
    settingsIn(object) !== undefined || versionIn(object) !== undefined || pluginsIn(object).length > 0;
}

/** Whether an object has a part in what an ApplicationSet's generators find. */
export function configuresApplicationSets(object: KubeObject): boolean {
  const settings = settingsIn(object) ?? {};
  return isClusterSecret(object) || SETTINGS_OF_SETS.some((key) => key in settings);
}

/** Reads an installation from the objects that are deployed beside it. Of two objects with one name, the later counts. */
export function installationOf(resources: readonly Resource[], overrides?: Overrides): Installation {
  const installation: Installation = {
    settings: {},
    hasConfigMap: false,
    gaps: [],
    plugins: distinctPlugins(resources.flatMap(({ object }) => pluginsIn(object))),
    clusters: lastOfEachName(resources, isClusterSecret).map((it) => clusterOf(it, originOf(it)))
      .sort((a, b) => compareText(a.name, b.name)),
    projects: lastOfEachName(resources, isProject).sort((a, b) => compareText(nameOf(a), nameOf(b))),
    repositories: lastOfEachName(resources, (object) => isSecretOfType(object, "repository"))
      .map((it) => repositoryOf(it, originOf(it))),
  };
  for (const resource of resources) addSettings(installation, resource);
  return overrides ? overridden(installation, overrides) : installation;
}

/** Whether a setting that is off by default is turned on. */
export function isOn({ settings }: Installation, key: string): boolean {
  return settings[key]?.value.toLowerCase() === "true";
}

/** What a setting that is written in YAML holds. Null if it is not set, and undefined if it is not YAML. */
export function parsedSetting({ settings }: Installation, key: string): unknown {
  return parsedOrNothing(settings[key]?.value ?? "");
}

export function parsedOrNothing(text: string): unknown {
  try {
    return parseYaml(text).value ?? null;
  } catch {
    return undefined;
  }
}

/** A fault for each setting that Argo CD cannot read. It then compares no Application at all. */
export function unreadableSettings(installation: Installation): Fault[] {
  return Object.entries(installation.settings).flatMap(([key, { origin }]) => {
    if (!key.startsWith("resource.")) return [];
    const value = parsedSetting(installation, key);
    const isList = key === SETTING.exclusions || key === SETTING.inclusions;
    if (value === null || (isList ? Array.isArray(value) : isMapping(value))) return [];
    return [{
      message: `Argo CD cannot read ${key}, from ${origin}: it has to be a ${isList ? "list" : "mapping"} in YAML`,
    }];
  });
}

function addSettings(installation: Installation, resource: Resource): void {
  const { object } = resource;
  const origin = originOf(resource);
  const version = versionIn(object);
  if (version !== undefined) installation.version = { value: version, origin };

  const settings = settingsIn(object);
  if (settings === undefined) return;
  for (const [key, value] of Object.entries(settings)) installation.settings[key] = { value, origin };
  installation.hasConfigMap ||= isMainSettings(object);
  const namespace = metadataText(object, "namespace") ?? resource.defaultNamespace;
  if (namespace && isMainSettings(object)) installation.namespace = { value: namespace, origin };
}

function overridden(installation: Installation, overrides: Overrides): Installation {
  const { origin, version, namespace, settings = {}, helmRepositories = {}, plugins = [] } = overrides;
  const stated = Object.entries(settings).map(([key, value]) => [key, { value, origin }]);
  const repositories = Object.entries(helmRepositories)
    .map(([name, url]): Repository => ({ name, url, type: "helm", project: "", origin }));
  return {
    ...installation,
    version: version === undefined ? installation.version : { value: version, origin },
    namespace: namespace === undefined ? installation.namespace : { value: namespace, origin },
    settings: { ...installation.settings, ...Object.fromEntries(stated) },
    repositories: [...installation.repositories, ...repositories],
    plugins: distinctPlugins([...installation.plugins, ...plugins]),
  };
}

function lastOfEachName(resources: readonly Resource[], isWanted: (object: KubeObject) => boolean): Resource[] {
  const wanted = resources.filter(({ object }) => isWanted(object));
  return [...new Map(wanted.map((it) => [nameOf(it), it])).values()];
}

function nameOf({ object }: Resource): string {
  return metadataText(object, "name") ?? "";
}

export function originOf(resource: Resource): string {
  return `${resource.object.kind} ${nameOf(resource)} in ${resource.document.source.file}`;
}
