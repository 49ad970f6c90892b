// What a walk knows of Argo CD's configuration: what it has found so far, and what the walk before it found.

import { destinationOf } from "../argocd/clusters.ts";
import { pluginsIn } from "../argocd/config_management_plugin.ts";
import type { Installation, Overrides } from "../argocd/installation.ts";
import { SETTINGS_OF_SETS } from "../argocd/setting_keys.ts";
import { sourceSettingsOf } from "../argocd/source_settings.ts";
import { emitJson } from "../manifest/emit.ts";
import type { Resource } from "../manifest/resource.ts";
import { type InstallationAt, installationsIn, joinSettings, type Settings, settingsIn } from "./installation.ts";
import type { Application, Child } from "./member.ts";
import type { MemberResult, Rendered } from "./member_result.ts";
import { hasSettings } from "./source_jobs.ts";

/** What each member deploys of the configuration, by the member's key. */
export type SettingsByMember = ReadonlyMap<string, Settings>;

export interface Gathering {
  readonly found: Map<string, Settings>;
  /** Undefined in the first walk. */
  readonly earlier: SettingsByMember | undefined;
  /** The user's cluster Secrets. */
  readonly given: readonly Resource[];
  readonly overrides: Overrides | undefined;
  readonly hasPlaceholders: boolean;
}

/** A member that fails under the very settings that it deploys still deploys those, or the walks would never settle. */
export function noteSettings({ found, earlier, given, hasPlaceholders }: Gathering, rendered: Rendered): void {
  const { key } = rendered.member;
  const kept = rendered.faults.length > 0 ? earlier?.get(key) : undefined;
  const its = kept ?? settingsIn(rendered, given, hasPlaceholders);
  if (its.found.length + its.gaps.length + its.clusterGaps.length > 0) found.set(key, its);
}

/** A plugin that nyl cannot follow may claim the very member that declares it, or hide that one by claiming its parent. */
export function keepPlugins({ found, earlier }: Gathering, results: ReadonlyMap<string, MemberResult>): void {
  for (const [key, its] of earlier ?? []) {
    const isHidden = !results.has(key) || results.get(key)?.notPreviewed !== undefined;
    if (isHidden && its.found.some(({ resource }) => pluginsIn(resource.object).length > 0)) found.set(key, its);
  }
}

/** What this walk has found so far, and what the one before it found in the members that this one has not come to. */
export function knownSettings({ earlier, found }: Gathering): Settings {
  return joinSettings(new Map([...earlier ?? [], ...found]).values());
}

export function installationsWith({ given, overrides }: Gathering, settings: Settings): InstallationAt {
  return installationsIn(settings, given, overrides);
}

/** Whether a set would give the same Applications under either installation. */
export function expandsAlike(first: Installation, second: Installation): boolean {
  const forSets = ({ version, settings, clusters }: Installation): string =>
    emitJson([version?.value, clusters, SETTINGS_OF_SETS.map((key) => settings[key]?.value)]);
  return first === second || forSets(first) === forSets(second);
}

/** Whether an Application has the destination and the jobs that it would be given under an installation. */
export function suits(application: Application, installation: Installation): boolean {
  const { resource, parent, cluster, sources } = application;
  return destinationOf(resource.object, parent.cluster, installation.clusters).id === cluster.id &&
    sources.every((source) => hasSettings(source, sourceSettingsOf(installation)));
}

export function installationOfChild({ parent, namespace }: Child, installationAt: InstallationAt): Installation {
  return installationAt(parent.cluster, namespace);
}
