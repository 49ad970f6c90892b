import { isOnlyRef, LOCAL_CLUSTER, SKIP_MARKER } from "../argocd/application_source.ts";
import { PATH_ANNOTATION } from "../argocd/path_annotation.ts";
import { type Mapping, withValueAt } from "../base/data.ts";
import { failIfAny } from "../base/fault.ts";
import { emitStream } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { isApplication } from "../manifest/identity.ts";
import { metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { childOf } from "../repository/paths.ts";
import { sourcesOf } from "./application.ts";
import type { ExportDraft, ExportedFile } from "./export_draft.ts";
import type { Member, MemberResult } from "./member.ts";
import { describeNotPreviewed, describeUnexplored } from "./not_previewed.ts";
import type { Preview } from "./preview.ts";
import { type RenderedMember, renderWhole } from "./render_fleet.ts";
import type { Root } from "./root.ts";
import { secretFaults } from "./secrets.ts";
import { concernsWalk, type Summariser, walkWholeFleet } from "./summaries.ts";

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

/** The text of a member's file, in pieces. It is undefined for one that holds Applications, which may be rewritten. */
export const MANIFESTS_TEXT: Summariser<void, string[] | undefined> = {
  name: "export",
  factsOf: () => {},
  summarise: (result) => concernsWalk(result) ? undefined : [...emitStream(result.resources)],
  retain: () => [],
};

/** Renders a fleet, and adds a file to the draft for each selected member. It fails with the faults of them all. */
export async function exportFleet(
  preview: Preview,
  root: Root,
  draft: ExportDraft,
  options: ExportOptions,
): Promise<void> {
  const { dir, published, includeSecrets } = options;
  const pathIn = (folder: string): string => childOf(dir, `${folder}/manifests.yaml`);
  const withSkipMarker = new Set<MemberResult | undefined>();
  function fileOf({ result }: Member, pieces: () => IteratorObject<string>): ExportedFile {
    if (published && pieces().some((it) => it.includes(SKIP_MARKER))) withSkipMarker.add(result);
    return { pieces, secret: result!.secretFiles.length > 0 };
  }

  // Most files are written while the walk goes on, before it is known whether their Applications have namesakes.
  const drafted = new Map<MemberResult | undefined, string>();
  const fleet = await walkWholeFleet(preview, root, MANIFESTS_TEXT, (member, text) => {
    if (text === undefined || !isExported(member.result!)) return;
    // The first of its name takes the plain folder. A later one waits in a folder that no Application can be named like.
    const [plain, spare] = [folderName(member, true), `_${drafted.size}`].map(pathIn);
    const path = draft.has(plain) ? spare : plain;
    draft.add(path, fileOf(member, () => text.values()));
    drafted.set(member.result, path);
  });
  const members = await renderWhole(preview, fleet);
  for (const it of [...describeNotPreviewed(members), ...describeUnexplored(fleet)]) {
    preview.session.log.info(`nyl: ${it}`);
  }
  if (!includeSecrets) failIfAny(members.flatMap(secretFaults));

  const folders = folderNames(fleet.members);
  const paths = new Map(members.filter(isExported).map((it) => [it.result, pathIn(folders.get(it.key)!)]));
  const misplaced = new Map(
    [...drafted].filter(([result, path]) => paths.get(result) !== path).map(([it, path]) => [it, draft.withdraw(path)]),
  );
  const folderOf = (member: Member): string => childOf(dir, folders.get(member.key)!);
  const rewrite = published ? applicationRewriter(members, folderOf, published) : (it: Resource) => it;
  for (const member of members.filter(isExported)) {
    const { result, resources } = member;
    const file = drafted.has(result) ? misplaced.get(result) : fileOf(member, () => emitStream(resources.map(rewrite)));
    if (file) draft.add(paths.get(result)!, file);
  }
  failIfAny(
    members.filter(({ result }) => withSkipMarker.has(result)).map(({ inputs }) => (
      { file: inputs.path, message: `Argo CD would ignore all that this renders, since it holds "${SKIP_MARKER}"` }
    )),
  );
  if (published && !fleet.rootApplication) {
    const text = emitYaml(pointedAt(rootApplication(members), folderOf(members[0]), published));
    draft.add(childOf(dir, "_application.yaml"), { pieces: () => [text], secret: false });
  }
}

/** Makes a function that points each Application at its exported folder, and leaves any other resource as it is. */
function applicationRewriter(
  members: RenderedMember[],
  folderOf: (member: Member) => string,
  published: Published,
): (resource: Resource) => Resource {
  const byApplication = new Map(members.map((member) => [member.application, member]));
  return (resource) => {
    const { object } = resource;
    if (!isApplication(object)) return resource;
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
}

/** Whether any of a member's sources was rendered. */
function isExported({ bySource }: MemberResult): boolean {
  return bySource.some(({ kind, notPreviewed }) => kind !== "ref" && !notPreviewed);
}

/** Each member's folder, by its key. */
function folderNames(members: Member[]): Map<string, string> {
  const namesakes = Map.groupBy(members, ({ name }) => name);
  return new Map(members.map((it) => [it.key, folderName(it, namesakes.get(it.name)!.length === 1)]));
}

/** Names hold no underscore, so namesakes are told apart by what follows one. */
function folderName({ name, key }: Member, isUnique: boolean): string {
  return (isUnique ? name : key.split("/").reverse().join("_")).replace(/^\.|[^\w.-]/g, "-");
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
