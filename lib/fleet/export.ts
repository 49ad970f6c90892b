import { PATH_ANNOTATION } from "../argocd/path_annotation.ts";
import { type Mapping, withValueAt } from "../base/data.ts";
import { fail, failIfAny } from "../base/fault.ts";
import { emitStream } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { childOf } from "../source/paths.ts";
import { pluginSource } from "./application.ts";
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
  const folderOf = new Map(members.map(({ application }, index) => [application, folders[index]]));

  const plain = (resource: Resource): Resource => {
    if (!published || !pluginSource(resource.object)) return resource;
    // An Application that is no member of its own manages itself, or one above it.
    const name = metadataText(resource.object, "name");
    const folder = folderOf.get(resource) ?? folders[members.findIndex((member) => member.name === name)];
    return withObject(resource, pointedAt(resource.object, folder, published));
  };
  const files = new Map(members.map(({ resources, unit }, index): [string, ExportedFile] => {
    const text = [...emitStream(resources.map(plain))].join("");
    if (published && text.includes(SKIP_MARKER)) {
      fail(`Argo CD would ignore all that this renders, since it holds "${SKIP_MARKER}"`, {
        file: unit.invocation.file,
      });
    }
    return [`${folders[index]}/manifests.yaml`, { text, secret: unit.loaded?.context.holdsSecrets ?? false }];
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

function pointedAt(application: Mapping, folder: string, { repoUrl, revision, path }: Published): Mapping {
  const source = { repoURL: repoUrl, path: childOf(path, folder), targetRevision: revision };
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
        namespace: root.unit.loaded?.release?.namespace ?? namespace,
      },
      syncPolicy: { automated: { prune: true } },
    },
  };
}
