import { PATH_ANNOTATION } from "../argocd/path_annotation.ts";
import { listAt, type Mapping, withValueAt } from "../base/data.ts";
import { fail, failIfAny } from "../base/fault.ts";
import { emitStream } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { childOf } from "../source/paths.ts";
import { pluginSource, splitBySource, usesPlugin } from "./application.ts";
import type { ExportedFile } from "./export_folder.ts";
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

/** Argo CD passes over a whole file that holds this text anywhere, and would then prune all that is in it. */
const SKIP_MARKER = "+argocd:skip-file-rendering";

/** The files of a fleet's export, by their path within it. */
export function exportFiles(
  fleet: Fleet,
  members: RenderedMember[],
  options: ExportOptions,
): Map<string, ExportedFile> {
  const { dir, published, includeSecrets } = options;
  if (!includeSecrets) failIfAny(members.flatMap(secretFaults));
  const folders = folderNames(members).map((name) => childOf(dir, name));
  const byApplication = Map.groupBy(members.keys(), (index) => {
    const { oneOfSeveral, application } = members[index];
    return oneOfSeveral?.application ?? application;
  });

  const plain = (resource: Resource): Resource => {
    const { object } = resource;
    if (!published || !usesPlugin(object)) return resource;
    const folderOf = (source?: number): string => {
      const own = byApplication.get(resource)?.find((index) => members[index].oneOfSeveral?.source === source);
      // An Application that is no member of its own manages itself, or one above it.
      return folders[own ?? members.findIndex(({ name }) => name === metadataText(object, "name"))];
    };
    if (pluginSource(object)) return withObject(resource, pointedAt(object, folderOf(), published));
    const ours = splitBySource(object);
    const sources = listAt(object, ["spec", "sources"])
      .map((source, index) => ours.has(index) ? exportedSource(folderOf(index), published) : source);
    // The other sources may need paths that an annotation for the exported ones would leave out.
    const unannotated = withValueAt(object, ["metadata", "annotations", PATH_ANNOTATION], undefined);
    return withObject(resource, withValueAt(unannotated, ["spec", "sources"], sources));
  };
  const files = new Map(members.map(({ resources, inputs, secretFiles }, index): [string, ExportedFile] => {
    const text = [...emitStream(resources.map(plain))].join("");
    if (published && text.includes(SKIP_MARKER)) {
      fail(`Argo CD would ignore all that this renders, since it holds "${SKIP_MARKER}"`, {
        file: inputs.path,
      });
    }
    return [`${folders[index]}/manifests.yaml`, { text, secret: secretFiles.length > 0 }];
  }));
  if (published && !fleet.hasRootApplication) {
    const text = emitYaml(pointedAt(rootApplication(members), folders[0], published));
    files.set(childOf(dir, "_application.yaml"), { text, secret: false });
  }
  return files;
}

/** An Application's name. Names hold no underscore, so namesakes are told apart by what follows one. */
function folderNames(members: RenderedMember[]): string[] {
  const namesakes = Map.groupBy(members, ({ name }) => name);
  return members.map(({ name, key }) =>
    (namesakes.get(name)!.length === 1 ? name : key.split("/").reverse().join("_")).replace(/^\.|[^\w.-]/g, "-")
  );
}

function exportedSource(folder: string, { repoUrl, revision, path }: Published): Mapping {
  return { repoURL: repoUrl, path: childOf(path, folder), targetRevision: revision };
}

function pointedAt(application: Mapping, folder: string, published: Published): Mapping {
  const source = exportedSource(folder, published);
  const single = withValueAt(withValueAt(application, ["spec", "sources"], undefined), ["spec", "source"], source);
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
        server: "https://kubernetes.default.svc",
        namespace: root.inputs.nyl?.release?.namespace ?? namespace,
      },
      syncPolicy: { automated: { prune: true } },
    },
  };
}
