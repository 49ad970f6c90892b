// A fleet may deploy its own Argo CD's settings and cluster Secrets, from any of its Applications. A walk gathers them here.

import type { Destination } from "../argocd/clusters.ts";
import { configuresApplicationSets, type Installation, installationOf } from "../argocd/installation.ts";
import { textAt } from "../base/data.ts";
import { decodeBase64 } from "../base/text.ts";
import { type KubeObject, metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { resemblesPlaceholder } from "../secrets/placeholders.ts";
import { type Member, sourcesIn } from "./member.ts";
import { localReads, type Rendered } from "./member_result.ts";

/** A resource that configures Argo CD, such as a cluster's Secret. */
export interface Setting {
  readonly resource: Resource;
  /** The cluster that it is deployed to, by its id. It configures the Argo CD there. */
  readonly cluster: string;
  /** The paths of the previewed repository that it comes from. */
  readonly files: string[];
}

/** What is known of Argo CD's configuration. */
export interface Settings {
  readonly found: readonly Setting[];
  /** A sentence for each reason to think that the fleet registers more clusters than those that were found. */
  readonly gaps: readonly string[];
}

/** Whether a member has to be rendered to know the configuration. */
export function mayConfigureArgoCd(member: Member): boolean {
  return sourcesIn(member).some(({ inputs }) => inputs.mayConfigureSets);
}

/** The settings that one member deploys. `given` are the user's cluster Secrets. */
export function settingsIn(rendered: Rendered, given: readonly Resource[], hasPlaceholders: boolean): Settings {
  const { member, resources, secretFiles, notPreviewed } = rendered;
  const found: Setting[] = [];
  const gaps: string[] = [];
  for (const written of resources.filter(({ object }) => configuresApplicationSets(object))) {
    const isEncrypted = hasPlaceholders && secretFiles.length > 0 && hasEncryptedIdentity(written.object);
    const resource = isEncrypted ? withContentOfGiven(written, given) : written;
    if (resource) found.push({ resource, cluster: member.cluster.id, files: filesOf(rendered, resource) });
    else gaps.push(`the cluster of the Secret ${nameOf(written)} is encrypted, and not in --clusters`);
  }
  if (notPreviewed && mayConfigureArgoCd(member)) {
    gaps.push(`${member.name} may register clusters, and is not previewed`);
  }
  return { found, gaps };
}

/** The Argo CD on one cluster. A Secret in the fleet beats the given one of its name, which it is about to replace. */
export function installationOn(
  cluster: Destination,
  settings: readonly Setting[],
  given: readonly Resource[],
): Installation {
  const deployed = settings.filter((it) => it.cluster === cluster.id).map(({ resource }) => resource);
  return installationOf([...given, ...deployed]);
}

/** Previews do not decrypt, so an encrypted name or server is known only if the user gave that Secret too. */
function withContentOfGiven(secret: Resource, given: readonly Resource[]): Resource | undefined {
  const readable = given.findLast((it) => nameOf(it) === nameOf(secret));
  return readable && withObject(secret, { ...readable.object, metadata: secret.object.metadata });
}

function hasEncryptedIdentity(secret: KubeObject): boolean {
  return ["name", "server", "project"].some((key) => {
    const plain = textAt(secret, ["stringData", key]);
    if (plain !== undefined) return resemblesPlaceholder(plain);
    // SOPS may have encrypted the encoded text, or a template may have encoded a secret.
    const encoded = textAt(secret, ["data", key]) ?? "";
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
