// With `--repo-url`, the exported Applications point at the exported folders, so that Argo CD needs no plugin.

import { isOnlyRef, LOCAL_CLUSTER } from "../argocd/application_source.ts";
import { sourcesOf } from "../argocd/application_spec.ts";
import { type Mapping, withValueAt } from "../base/data.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { definitionOf, mainSource, type Member, type Renderable } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import { ANNOTATION_FIELD } from "../fleet/transfer.ts";
import { isApplication } from "../manifest/identity.ts";
import { type KubeObject, metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { childOf } from "../repository/paths.ts";

/** Where Argo CD will find the export. */
export interface Published {
  repoUrl: string;
  revision: string;
  /** The export's folder in that repository. */
  path: string;
}

type FolderOf = (member: Member) => string;

/** Whether any of a member's sources was rendered. */
export function isExported<One extends Rendered>(rendered: One): rendered is One & Rendered<Renderable> {
  return rendered.bySource.some(({ kind, notPreviewed }) => kind !== "ref" && !notPreviewed);
}

/** Makes a function that points each Application at its exported folder, and leaves any other resource as it is. */
export function applicationRewriter(
  all: readonly Rendered[],
  folderOf: FolderOf,
  published: Published,
): (resource: Resource) => Resource {
  const byDefinition = new Map(all.map((it) => [definitionOf(it.member), it]));
  const byName = new Map(all.toReversed().map((it) => [it.member.name, it]));
  return (resource) => {
    const { object } = resource;
    if (!isApplication(object)) return resource;
    // An Application that is no member of its own manages itself, one above it, or the root.
    const rendered = byDefinition.get(resource) ?? byName.get(metadataText(object, "name") ?? "") ?? all[0];
    if (!isExported(rendered)) return resource;
    const source = exportedSource(folderOf(rendered.member), published);
    return withObject(
      resource,
      rendered.notPreviewed ? partlyPointedAt(object, rendered, source) : pointedAt(object, source),
    );
  };
}

function exportedSource(folder: string, { repoUrl, revision, path }: Published): Mapping {
  return { repoURL: repoUrl, path: childOf(path, folder), targetRevision: revision };
}

function pointedAt(application: Mapping, source: Mapping): Mapping {
  const { sources: _several, sourceHydrator: _hydrator, ...spec } = application.spec as Mapping;
  return withValueAt({ ...application, spec: { ...spec, source } }, ANNOTATION_FIELD, ".");
}

/** The sources that nyl could not render stay. They may need paths that an annotation for the exported one would leave out. */
function partlyPointedAt(application: KubeObject, { bySource }: Rendered, source: Mapping): Mapping {
  const kept = sourcesOf(application).filter((it, index) => bySource[index].notPreviewed || isOnlyRef(it));
  return withValueAt(withValueAt(application, ANNOTATION_FIELD, undefined), ["spec", "sources"], [...kept, source]);
}

/** The Application to apply by hand, unless the fleet has one of its own. It lives where its children do. */
export function rootApplicationFor({ members }: Fleet, folderOf: FolderOf, published: Published): Mapping | undefined {
  const [root, firstChild] = members;
  if (root.kind !== "root" || root.deployedBy || root.holdsRootApplication) return undefined;
  const definition = firstChild && definitionOf(firstChild);
  const namespace = (definition && metadataText(definition.object, "namespace")) ?? "argocd";
  const destinationNamespace = mainSource(root).inputs.nyl?.release?.namespace ?? namespace;
  const application = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: root.name.replace(/^_(.*)/, "$1-export"), namespace },
    spec: {
      project: "default",
      destination: { server: LOCAL_CLUSTER.server, namespace: destinationNamespace },
      syncPolicy: { automated: { prune: true } },
    },
  };
  return pointedAt(application, exportedSource(folderOf(root), published));
}
