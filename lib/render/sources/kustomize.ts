import type { SourceFields } from "../../argocd/application_fields.ts";
import { sourceFolder } from "../../argocd/application_source.ts";
import { hasKustomize4 } from "../../argocd/releases.ts";
import { MANAGED_BY_LABEL } from "../../argocd/source_settings.ts";
import { listAt, textAt } from "../../base/data.ts";
import { fail, Failure } from "../../base/fault.ts";
import { suggest } from "../../base/nearest.ts";
import { signsInFiles } from "../../helm/signs.ts";
import { kustomizeBuild } from "../../kustomize/build.ts";
import { withRemotes } from "../../kustomize/fetch.ts";
import { type KustomizationFolder, readKustomization } from "../../kustomize/folder.ts";
import { emitJson } from "../../manifest/emit.ts";
import { readOutputOf } from "../../manifest/output.ts";
import { applicationSigns, foreseeFrom } from "../../manifest/text_heuristics.ts";
import { isSameRepository } from "../../repository/git/url.ts";
import { tryResolve } from "../../repository/paths.ts";
import { requireBuildOptions } from "./build_options.ts";
import { usePlaceholders } from "./encrypted.ts";
import { clusterArguments, noteQuestions, recordVendorFolder } from "./project.ts";
import { usingRemotes } from "./remotes.ts";
import { fieldsOf, NotPreviewable, type SourceKind, type SourceRequest, withoutRepeats } from "./source.ts";
import { commitOf, type Expand, expanderFor, recordRevision } from "./variables.ts";

type KustomizeFields = SourceFields["kustomize"];

/** A kustomization, as `kustomize build` prints it after the edits that the source asks for. */
export const kustomizeSource: SourceKind = {
  path: ({ source }) => sourceFolder(source),

  async inputs(request) {
    const { kustomize } = fieldsOf(request.source);
    const folder = folderOf(request, kustomize);
    const { files, wanted, charts } = folder;
    requireBuildOptions(folder, request);
    if (charts.size > 0) clusterArguments(request, kustomize);
    recordRevision(request);
    if (wanted.size > 0) recordVendorFolder(request);
    // A remote base may turn out to need a build option.
    const hasRemoteBases = wanted.values().some(({ remote, orBase }) => remote.type === "kustomization" || orBase);
    if (hasRemoteBases) request.settings();
    const own = wanted.values().find(({ remote }) =>
      remote.type === "kustomization" && isSameRepository(remote.url, textAt(request.source, ["repoURL"]) ?? "")
    );
    const unknown = own && `it takes the base ${own.remote.name} from its own repository by URL`;
    // The copy of a kustomization no longer has the URLs of its remotes.
    const written = [emitJson(kustomize), ...wanted.values().map(({ remote }) => remote.url)];
    const signs = [...written.map(applicationSigns), ...await signsInFiles(files)];
    return {
      unknown,
      mayHaveCharts: charts.size > 0 || hasRemoteBases,
      ...foreseeFrom(signs),
      ...usePlaceholders(folder.ksops.flatMap((it) => it.files), request),
      ...unknown !== undefined && { mayHoldApplications: true },
    };
  },

  async standIns(request) {
    const { standInsForKustomization } = await import("./stand_ins.ts");
    return standInsForKustomization(readFolder(request, fieldsOf(request.source).kustomize));
  },

  async render(request) {
    const { source, session, notes } = request;
    const { kustomize } = fieldsOf(source);
    const local = folderOf(request, kustomize);
    usePlaceholders(local.ksops.flatMap((it) => it.files), request);
    const folder = await usingRemotes(request, (obtain) => withRemotes(local, session, obtain));
    requireBuildOptions(folder, request);
    if (folder.charts.size > 0) await noteQuestions(folder.files, request, kustomize);
    const edits = editsOf(kustomize, expanderFor(request, await commitOf(request)));
    const helmFlags = (): string[] => clusterArguments(request, kustomize, "--helm-");
    const flags = request.argoCd?.kustomizeBuildOptions?.includes(MANAGED_BY_LABEL) ? [MANAGED_BY_LABEL] : [];
    const { text, mayBeRandom } = await kustomizeBuild({ folder, edits, flags, helmFlags }, session)
      .catch((error) => rethrowUnlessOlder(error, request));
    notes.mayBeRandom ||= mayBeRandom;
    // Its output is cached, so a second render would only read the same text again.
    notes.cannotVary = !mayBeRandom;
    const options = { sharesObjects: request.modes.comparesSides };
    return withoutRepeats(readOutputOf({ name: "the kustomization", file: folder.file }, text, options), request);
  },
};

function folderOf(request: SourceRequest, kustomize: KustomizeFields): KustomizationFolder {
  if (kustomize.version !== "") requireVersion(kustomize.version, request);
  const folder = readFolder(request, kustomize);
  if (folder.unsupported.length > 0) throw new NotPreviewable(folder.unsupported);
  return folder;
}

function readFolder({ source, tree }: SourceRequest, kustomize: KustomizeFields): KustomizationFolder {
  const dir = sourceFolder(source);
  const exists = (component: string): boolean => {
    const path = tryResolve(dir, component);
    // Only a miss is recorded, since the whole of a folder would be.
    return path !== undefined && (tree.locate(path).kind ?? tree.kind(path)) !== undefined;
  };
  const components = kustomize.ignoreMissingComponents ? kustomize.components.filter(exists) : kustomize.components;
  const patches = listAt(source, ["kustomize", "patches"]);
  return readKustomization(tree, dir, { additions: { components, patches }, placeholders: true });
}

/** What Kustomize 5 refuses may be sound for an Argo CD that has Kustomize 4. */
function rethrowUnlessOlder(error: unknown, { argoCd }: SourceRequest): never {
  if (!(error instanceof Failure) || !hasKustomize4(argoCd?.version)) throw error;
  const [fault] = error.faults;
  throw new NotPreviewable([{
    ...fault,
    message: `Argo CD ${argoCd?.version} has Kustomize 4, and here ${fault.message}`,
  }]);
}

/** `kustomize.version` names one of the further programs that argocd-cm lists. */
function requireVersion(version: string, { settings }: SourceRequest): void {
  const known = settings().kustomizeVersions;
  if (known && !known.includes(version)) {
    fail(`Argo CD has no Kustomize called ${version}`, {
      hint: suggest(version, known) ?? `Remove kustomize.version, or set kustomize.path.${version} in argocd-cm.`,
    });
  }
  if (!/^v?5\b/.test(version)) {
    throw new NotPreviewable([{ message: `it asks for Kustomize ${version}, and nyl runs Kustomize 5` }]);
  }
}

/** The `kustomize edit` commands that Argo CD runs, in its order. */
function editsOf(fields: KustomizeFields, expand: Expand): string[][] {
  const edit = (command: string, values: string[], flags: Record<string, boolean> = {}): string[][] => {
    const chosen = Object.keys(flags).filter((flag) => flags[flag]);
    return values.some((it) => it !== "") ? [[...command.split(" "), ...chosen, "--", ...values]] : [];
  };
  const pairs = (mapping: Record<string, string>, expands: boolean): string[] =>
    Object.entries(mapping).map(([key, value]) => `${key}:${expands ? expand(value) : value}`);
  return [
    ...edit("set nameprefix", [fields.namePrefix]),
    ...edit("set namesuffix", [fields.nameSuffix]),
    ...edit("set image", fields.images.map(expand)),
    ...edit("set replicas", fields.replicas.map(({ name, count }) => `${name}=${count}`)),
    ...edit("add label", pairs(fields.commonLabels, true), {
      "--force": fields.forceCommonLabels,
      "--without-selector": fields.labelWithoutSelector,
      "--include-templates": fields.labelIncludeTemplates,
    }),
    ...edit("add annotation", pairs(fields.commonAnnotations, fields.commonAnnotationsEnvsubst), {
      "--force": fields.forceCommonAnnotations,
    }),
    ...edit("set namespace", [fields.namespace]),
  ];
}
