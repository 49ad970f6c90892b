import { isOnlyRef, LOCAL_CLUSTER, SKIP_MARKER } from "../argocd/application_source.ts";
import { PATH_ANNOTATION } from "../argocd/path_annotation.ts";
import { type Mapping, withValueAt } from "../base/data.ts";
import { fail, failIfAny } from "../base/fault.ts";
import { emitStream } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { isApplication } from "../manifest/identity.ts";
import { metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { childOf } from "../repository/paths.ts";
import { sourcesOf } from "./application.ts";
import type { ExportedFile } from "./export_folder.ts";
import type { Member } from "./member.ts";
import type { RenderedMember } from "./render_fleet.ts";
import { secretFaults } from "./secrets.ts";
import type { Fleet } from "./walk.ts";

/** Where Argo CD will find the export. */
export interface Published {
  repoUrl: string;
  revision: string;
  /** The export's folder in that repository. */
  path: string;
}

export interface ExportOptions {
  /** The folder for this cluster, within the export. */
  dir: string;
  published?: Published;
  includeSecrets: boolean;
}

/** The files of a fleet's export, by their path within it. */
export function exportFiles(
  fleet: Fleet,
  members: RenderedMember[],
  options: ExportOptions,
): Map<string, ExportedFile> {
  const { dir, published, includeSecrets } = options;
  if (!includeSecrets) failIfAny(members.flatMap(secretFaults));
  const names = folderNames(fleet.members);
  const folderOf = (member: Member): string => childOf(dir, names.get(member.key)!);
  const byApplication = new Map(members.map((member) => [member.application, member]));

  const plain = (resource: Resource): Resource => {
    const { object } = resource;
    if (!published || !isApplication(object)) return resource;
    // An Application that is no member of its own manages itself, or one above it.
    const name = metadataText(object, "name");
    const member = byApplication.get(resource) ?? members.find((it) => it.name === name) ?? members[0];
    if (!member.notPreviewed) return withObject(resource, pointedAt(object, folderOf(member), published));
    if (!isExported(member)) return resource;
    const kept = sourcesOf(object).filter((it, index) => member.bySource[index].notPreviewed || isOnlyRef(it));
    // The sources that stay may need paths that an annotation for the exported one would leave out.
    const unannotated = withValueAt(object, ["metadata", "annotations", PATH_ANNOTATION], undefined);
    const sources = [...kept, exportedSource(folderOf(member), published)];
    return withObject(resource, withValueAt(unannotated, ["spec", "sources"], sources));
  };
  const files = new Map(
    members.filter(isExported).map((member): [string, ExportedFile] => {
      const { resources, inputs, secretFiles } = member;
      const text = [...emitStream(resources.map(plain))].join("");
      if (published && text.includes(SKIP_MARKER)) {
        fail(`Argo CD would ignore all that this renders, since it holds "${SKIP_MARKER}"`, {
          file: inputs.path,
        });
      }
      return [`${folderOf(member)}/manifests.yaml`, { text, secret: secretFiles.length > 0 }];
    }),
  );
  if (published && !fleet.rootApplication) {
    const text = emitYaml(pointedAt(rootApplication(members), folderOf(members[0]), published));
    files.set(childOf(dir, "_application.yaml"), { text, secret: false });
  }
  return files;
}

/** Whether any of a member's sources was rendered. */
function isExported({ bySource }: RenderedMember): boolean {
  return bySource.some(({ kind, notPreviewed }) => kind !== "ref" && !notPreviewed);
}

/** Each member's name, by its key. Names hold no underscore, so namesakes are told apart by what follows one. */
function folderNames(members: Member[]): Map<string, string> {
  const namesakes = Map.groupBy(members, ({ name }) => name);
  return new Map(members.map(({ name, key }) => {
    const unique = namesakes.get(name)!.length === 1 ? name : key.split("/").reverse().join("_");
    return [key, unique.replace(/^\.|[^\w.-]/g, "-")];
  }));
}

function exportedSource(folder: string, { repoUrl, revision, path }: Published): Mapping {
  return { repoURL: repoUrl, path: childOf(path, folder), targetRevision: revision };
}

function pointedAt(application: Mapping, folder: string, published: Published): Mapping {
  const source = exportedSource(folder, published);
  const { sources: _several, sourceHydrator: _hydrator, ...spec } = application.spec as Mapping;
  const single = { ...application, spec: { ...spec, source } };
  return withValueAt(single, ["metadata", "annotations", PATH_ANNOTATION], ".");
}

/** The one to apply by hand. It lives where its children do. */
function rootApplication([root, child]: RenderedMember[]): Mapping {
  const namespace = (child && metadataText(child.application!.object, "namespace")) ?? "argocd";
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: root.name.replace(/^_(.*)/, "$1-export"), namespace },
    spec: {
      project: "default",
      destination: {
        server: LOCAL_CLUSTER.server,
        namespace: root.inputs.nyl?.release?.namespace ?? namespace,
      },
      syncPolicy: { automated: { prune: true } },
    },
  };
}
