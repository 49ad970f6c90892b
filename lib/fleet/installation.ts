// A fleet may deploy its own Argo CD's settings, projects and Secrets, from any of its Applications. A walk gathers them
// here, and reads from them the Argo CD that each Application belongs to.

import type { Destination } from "../argocd/clusters.ts";
import {
  configuresArgoCd,
  type Installation,
  installationOf,
  isClusterSecret,
  isMainSettings,
  type Overrides,
} from "../argocd/installation.ts";
import { SETTING } from "../argocd/setting_keys.ts";
import { cached, textAt } from "../base/data.ts";
import { type Fault, faultsOf } from "../base/fault.ts";
import { decodeBase64 } from "../base/text.ts";
import { documentAt } from "../manifest/document.ts";
import { type KubeObject, metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { findUpwards, readProjectFile } from "../project/project.ts";
import { PROJECT_FILE } from "../project/project_file.ts";
import type { Tree } from "../repository/tree.ts";
import { resemblesPlaceholder } from "../secrets/placeholders.ts";
import { defaultNamespace, type Member, sourcesIn } from "./member.ts";
import { localReads, type Rendered } from "./member_result.ts";
import { type RootConfig, rootFolder } from "./root_config.ts";

/** A resource that configures Argo CD, such as argocd-cm or a cluster's Secret. */
export interface Setting {
  readonly resource: Resource;
  /** The cluster that it is deployed to, by its id. It configures the Argo CD there. */
  readonly cluster: string;
  /** The paths of the previewed repository that it comes from. */
  readonly files: string[];
}

/** What one member, or a whole walk, has shown of Argo CD's configuration. */
export interface Settings {
  readonly found: readonly Setting[];
  /** A sentence for each reason to think that the fleet registers more clusters than those that were found. */
  readonly clusterGaps: readonly string[];
  /** The same for all that configures Argo CD. */
  readonly gaps: readonly string[];
}

/** The Argo CD to which the Applications in one namespace of one cluster belong. */
export type InstallationAt = (cluster: Destination, namespace: string) => Installation;

export const NO_SETTINGS: Settings = { found: [], clusterGaps: [], gaps: [] };

/** Whether a member has to be rendered to know the configuration. */
export function mayConfigureArgoCd(member: Member): boolean {
  return sourcesIn(member).some(({ inputs }) => inputs.mayConfigureArgoCd || inputs.standIns !== undefined);
}

export function mayRegisterClusters(member: Member): boolean {
  return sourcesIn(member).some(({ inputs }) => inputs.mayConfigureSets);
}

/** The settings that one member deploys. `given` are the user's cluster Secrets. */
export function settingsIn(rendered: Rendered, given: readonly Resource[], hasPlaceholders: boolean): Settings {
  const { member, secretFiles, notPreviewed, faults } = rendered;
  const found: Setting[] = [];
  const clusterGaps: string[] = [];
  for (const written of configuringResources(rendered)) {
    const isEncrypted = hasPlaceholders && secretFiles.length > 0 && hasEncryptedIdentity(written.object);
    const resource = isEncrypted ? withContentOfGiven(written, given) : written;
    if (resource) found.push({ resource, cluster: member.cluster.id, files: filesOf(rendered, resource) });
    else clusterGaps.push(`the cluster of the Secret ${nameOf(written)} is encrypted, and not in --clusters`);
  }
  if (notPreviewed && mayRegisterClusters(member)) {
    clusterGaps.push(`${member.name} may register clusters, and is not previewed`);
  }
  const isUnseen = (notPreviewed !== undefined || faults.length > 0) && mayConfigureArgoCd(member);
  const state = notPreviewed ? "is not previewed" : "does not render";
  return { found, clusterGaps, gaps: isUnseen ? [`${member.name} may configure Argo CD, and ${state}`] : [] };
}

export function joinSettings(parts: Iterable<Settings>): Settings {
  const all = [...parts];
  return {
    found: all.flatMap(({ found }) => found),
    clusterGaps: all.flatMap(({ clusterGaps }) => clusterGaps),
    gaps: all.flatMap(({ gaps }) => gaps),
  };
}

/** What the nyl.toml above a root says of its Argo CD. */
export function overridesFor(tree: Tree, config: RootConfig): { overrides: Overrides | undefined; faults: Fault[] } {
  const view = tree.view();
  try {
    const file = findUpwards(view, rootFolder(config), [PROJECT_FILE]);
    return { overrides: file === undefined ? undefined : readProjectFile(view, file).argoCd, faults: [] };
  } catch (error) {
    return { overrides: undefined, faults: faultsOf(error) };
  }
}

/** A Secret in the fleet beats the given one of its name, which it is about to replace. */
export function installationsIn(
  { found, gaps }: Settings,
  given: readonly Resource[],
  overrides: Overrides | undefined,
): InstallationAt {
  const known = new Map<string, Installation>();
  return (cluster, namespace) =>
    cached(known, `${cluster.id}\0${namespace}`, () => {
      const deployed = found.filter((it) => it.cluster === cluster.id).map(({ resource }) => resource);
      // An Application may name its own Argo CD's cluster by a name that nyl cannot tell to be that one.
      const elsewhere = found.find((it) => it.cluster !== cluster.id && isMainSettings(it.resource.object));
      const installation = installationOf([...given, ...ofOneArgoCd(deployed, namespace)], overrides);
      const doubts = elsewhere && !installation.hasConfigMap
        ? [`the fleet deploys Argo CD's settings to ${elsewhere.cluster}, which may be this cluster`]
        : [];
      return { ...installation, gaps: [...gaps, ...doubts] };
    });
}

/** A cluster may run several Argo CDs, each in a namespace of its own. This leaves out what belongs to the others. */
function ofOneArgoCd(resources: Resource[], applicationNamespace: string): Resource[] {
  const byNamespace = Map.groupBy(resources, namespaceOf);
  const homes = [...byNamespace].filter(([, its]) => its.some(({ object }) => isMainSettings(object)));
  const looksElsewhere = (its: Resource[]): boolean => SETTING.applicationNamespaces in installationOf(its).settings;
  // The operator makes an Argo CD for each team, so one of those says nothing about another namespace.
  const isTheOnlyOne = (its: Resource[]): boolean =>
    applicationNamespace === "" || !its.some(({ object }) => object.kind === "ArgoCD");
  const own = homes.find(([namespace]) => namespace === applicationNamespace) ??
    homes.find(([, its]) => looksElsewhere(its)) ??
    homes.find(([namespace, its]) => namespace === undefined || isTheOnlyOne(its));
  const others = new Set(homes.filter((it) => it !== own).map(([namespace]) => namespace));
  return resources.filter((it) => !others.has(namespaceOf(it)));
}

/** Those that a member renders to, and those that stand in for the output of a source that is not previewed. */
function configuringResources({ member, resources, bySource }: Rendered): Resource[] {
  const standIns = bySource.flatMap(({ standIns = [], path }) =>
    standIns.map((object): Resource => ({ object, document: documentAt({ file: path }) }))
  );
  return [...standIns, ...resources].filter(({ object }) => configuresArgoCd(object))
    .map((it) => ({ ...it, defaultNamespace: it.defaultNamespace ?? defaultNamespace(member) }));
}

/** Previews do not decrypt, so an encrypted name or server is known only if the user gave that Secret too. */
function withContentOfGiven(secret: Resource, given: readonly Resource[]): Resource | undefined {
  const readable = given.findLast((it) => nameOf(it) === nameOf(secret));
  return readable && withObject(secret, { ...readable.object, metadata: secret.object.metadata });
}

function hasEncryptedIdentity(object: KubeObject): boolean {
  return isClusterSecret(object) && ["name", "server", "project"].some((key) => {
    const plain = textAt(object, ["stringData", key]);
    if (plain !== undefined) return resemblesPlaceholder(plain);
    // SOPS may have encrypted the encoded text, or a template may have encoded a secret.
    const encoded = textAt(object, ["data", key]) ?? "";
    return resemblesPlaceholder(encoded) || resemblesPlaceholder(decodeBase64(encoded) ?? "");
  });
}

function filesOf(rendered: Rendered, resource: Resource): string[] {
  const isPlainFile = sourcesIn(rendered.member).every((it) => it.isLocal && it.inputs.kind === "directory");
  return isPlainFile ? [resource.document.source.file] : localReads(rendered.member, rendered);
}

function nameOf({ object }: Resource): string | undefined {
  return metadataText(object, "name");
}

function namespaceOf({ object, defaultNamespace }: Resource): string | undefined {
  return metadataText(object, "namespace") ?? defaultNamespace;
}
