// The part of an installation that decides how the repo-server renders a source. It is plain data, and part of a job.

import { cached } from "../base/data.ts";
import { amountOf } from "../manifest/quantity.ts";
import { hasDiscovery, type Plugin } from "./config_management_plugin.ts";
import { type Installation, isOn } from "./installation.ts";
import { hasKustomize4 } from "./releases.ts";
import { KUSTOMIZE_VERSION_PREFIXES, SETTING } from "./setting_keys.ts";

export type Tool = "helm" | "kustomize" | "jsonnet";

/** A setting that is undefined cannot be told, and then nothing is refused for its sake. */
export interface SourceSettings {
  version?: string;
  namespace?: string;
  /** Whether argocd-cm is known. */
  hasConfigMap: boolean;
  kustomizeBuildOptions?: string;
  /** The names that a source may give in `kustomize.version`. */
  kustomizeVersions?: string[];
  valueFileSchemes?: string[];
  /** The media types that an image's layer may have, if they are set. */
  ociLayerTypes?: string[];
  /** The URL of each chart repository that has a name. */
  helmRepositories: Record<string, string>;
  disabledTools: Tool[];
  /** The most that the manifests of one directory source may add up to. Zero stands for no limit. */
  directoryBytes: number;
  allowsOutOfBoundsLinks: boolean;
  plugins: Plugin[];
}

export const DEFAULT_DIRECTORY_BYTES = 10_000_000;
export const MANAGED_BY_LABEL = "--enable-managedby-label";

/** For a render that comes before the installation is known, since it may be the one that deploys argocd-cm. */
export const UNKNOWN_SETTINGS: SourceSettings = {
  hasConfigMap: false,
  helmRepositories: {},
  disabledTools: [],
  directoryBytes: 0,
  allowsOutOfBoundsLinks: true,
  plugins: [],
};

const SWITCHES: Record<Tool, string> = {
  helm: SETTING.helmEnabled,
  kustomize: SETTING.kustomizeEnabled,
  jsonnet: SETTING.jsonnetEnabled,
};

const known = new WeakMap<Installation, SourceSettings>();

export function sourceSettingsOf(installation: Installation): SourceSettings {
  return cached(known, installation, () => readSettings(installation));
}

function readSettings(installation: Installation): SourceSettings {
  const { version, namespace, settings, hasConfigMap, repositories, gaps } = installation;
  const isInDoubt = !hasConfigMap && gaps.length > 0;
  const valueOf = (key: string): string | undefined => settings[key]?.value;
  const isDisabled = (tool: Tool): boolean => (valueOf(SWITCHES[tool]) || "true") !== "true";
  const kustomizeVersions = Object.keys(settings).flatMap(kustomizeVersionIn).sort();
  const schemes = valueOf(SETTING.valueFileSchemes) ?? (hasConfigMap ? "https,http" : undefined);
  const named = repositories.filter(({ name, type }) => name !== "" && type !== "git");
  const nanobytes = amountOf(valueOf(SETTING.directoryBytes));
  return {
    version: version?.value,
    namespace: namespace?.value,
    hasConfigMap,
    kustomizeBuildOptions: valueOf(SETTING.kustomizeBuildOptions) ?? (isInDoubt ? undefined : ""),
    kustomizeVersions: hasConfigMap || kustomizeVersions.length > 0 ? kustomizeVersions : undefined,
    valueFileSchemes: schemes?.split(",").map((scheme) => scheme.trim().toLowerCase()),
    ociLayerTypes: valueOf(SETTING.ociLayerTypes)?.match(/[^,\s]+/g) ?? undefined,
    helmRepositories: Object.fromEntries(named.map(({ name, url }) => [name, url])),
    disabledTools: (Object.keys(SWITCHES) as Tool[]).filter(isDisabled),
    directoryBytes: nanobytes === undefined ? DEFAULT_DIRECTORY_BYTES : Number(nanobytes) / 1e9,
    allowsOutOfBoundsLinks: isOn(installation, SETTING.outOfBoundsLinks),
    plugins: installation.plugins,
  };
}

/**
 * Most settings matter to few sources, which say so in their inputs. Whether these settings have one of the rare values
 * that can change what any source gives.
 */
export function concernEverySource(settings: SourceSettings): boolean {
  const { version, disabledTools, directoryBytes, kustomizeBuildOptions, plugins } = settings;
  const hasLowerLimit = directoryBytes > 0 && directoryBytes < DEFAULT_DIRECTORY_BYTES;
  return disabledTools.length > 0 || plugins.some(hasDiscovery) || hasLowerLimit || hasKustomize4(version) ||
    (kustomizeBuildOptions ?? "").includes(MANAGED_BY_LABEL);
}

function kustomizeVersionIn(key: string): string[] {
  return KUSTOMIZE_VERSION_PREFIXES.filter((prefix) => key.startsWith(prefix)).map(({ length }) => key.slice(length));
}
