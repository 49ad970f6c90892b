import { hasWatchOnlyEntries, PATH_ANNOTATION, transferRoot, watchedPaths } from "../../argocd/path_annotation.ts";
import { PLUGIN_ENV } from "../../argocd/plugin.ts";
import { watchOnlyFault, watchOnlyObstacle } from "../../argocd/version.ts";
import { cached, listAt, own, textAt } from "../../base/data.ts";
import type { Fault } from "../../base/fault.ts";
import { plural } from "../../base/text.ts";
import { escapingLink } from "../../controllers/application_generator/declare.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { RenderJob } from "../../render/job.ts";
import { repositoryOf } from "../../render/run_job.ts";
import { segmentMatcher } from "../../repository/glob.ts";
import { commonDir, dirOf, isWithin, outermost, tryResolve } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Member, MemberResult } from "../member.ts";
import type { Renderer } from "../summaries.ts";
import { errors, type Finding, warnings } from "./finding.ts";

/** "Far more" than an Application's own folder is both this many times its files and this many files more. */
const FAR_MORE = { times: 10, files: 20 };
const ANNOTATION_FIELD = ["metadata", "annotations", PATH_ANNOTATION];

/** The annotation as it applies to one source. Relative entries start at that source's folder. */
interface Annotation {
  /** The source's folder. */
  dir: string;
  /** The paths that Argo CD watches. */
  entries: string[];
  /** The folder that it sends, with narrowing on. */
  sent: string;
}

function parseAnnotation(text: string | undefined, { source }: RenderJob): Annotation | undefined {
  if (!text) return undefined;
  const dir = tryResolve(".", textAt(source, ["path"]) ?? ".") ?? ".";
  return { dir, entries: watchedPaths(text, dir), sent: transferRoot(text, dir) };
}

/** The folder that Argo CD sends for a member, with narrowing on. It narrows only what it sends to a plugin. */
export function sentFor({ application, inputs, job }: Member): string {
  const text = inputs.kind === "nyl" ? textAt(application?.object, ANNOTATION_FIELD) : undefined;
  return parseAnnotation(text, job)?.sent ?? ".";
}

/** Whether the sidecar reads from Git what Argo CD does not send for a job. */
export function readsFromGit({ source }: RenderJob): boolean {
  const copy = listAt(source, ["plugin", "env"]).findLast((it) => own(it, "name") === PLUGIN_ENV.inputs);
  return hasWatchOnlyEntries(textAt(copy, ["value"]) ?? "");
}

/** What the check of its path annotation has to know of a member. It is plain data. */
export interface AnnotationFacts {
  name: string;
  annotation?: string;
  /** What kept a generator from writing the annotation that it was asked for. */
  shortfall?: string;
  /** The position and the file of the source that nyl renders, if there is one. */
  plugin?: { index: number; file: string; generates: boolean };
}

const shortfalls = new WeakMap<MemberResult, Map<string, string>>();

export function annotationFactsOf(
  { name, application, parent, sources, job, inputs: { kind, path, nyl } }: Member,
): AnnotationFacts {
  const fromParent = parent && cached(shortfalls, parent.result!, () => {
    const events = parent.result!.bySource.flatMap(({ events }) => events.filter((it) => it.topic === "annotation"));
    return new Map(events.map(({ subject, message }) => [subject, message]));
  });
  const generates = nyl?.resources.some(({ object }) => object.kind === "ApplicationGenerator") ?? false;
  return {
    name,
    annotation: textAt(application?.object, ANNOTATION_FIELD),
    shortfall: fromParent?.get(name),
    plugin: kind === "nyl" ? { index: sources.findIndex((it) => it.job === job), file: path, generates } : undefined,
  };
}

/** What a member's path annotation would make Argo CD miss, refuse, or send in vain. */
export interface AnnotationFindings {
  /** These have no place yet, since only the main thread has the Application's text. */
  unplaced: Finding[];
  wide?: WideTransfer;
}

export async function checkPathAnnotation(
  { bySource }: MemberResult,
  member: AnnotationFacts,
  renderer: Renderer,
): Promise<AnnotationFindings | undefined> {
  const { name, plugin, shortfall } = member;
  if (!member.annotation && shortfall === undefined) return undefined;
  const unplaced: Finding[] = [];
  let wide: WideTransfer | undefined;
  for (const [index, job] of renderer.jobs.entries()) {
    const { reads, notPreviewed } = bySource[index];
    if (notPreviewed || reads.length === 0) continue;
    const annotation = parseAnnotation(member.annotation, job);
    const tree = (await repositoryOf(job, renderer)).view();
    if (annotation) unplaced.push(...errors("not-covered", uncoveredReads(name, annotation, reads, tree)));
    if (index !== plugin?.index) continue;
    if (annotation) unplaced.push(...errors("not-sent", transferFaults(name, annotation, job, tree)));
    const obstacle = await watchOnlyObstacle(renderer.session, false);
    if (obstacle && readsFromGit(job)) unplaced.push(...errors("not-covered", [watchOnlyFault(obstacle)]));
    // A generator reads its children's files by nature.
    if (!plugin.generates) wide = wideTransfer(member, plugin.file, annotation, tree);
  }
  return unplaced.length > 0 || wide ? { unplaced, wide } : undefined;
}

/** The findings of some members, each at its Application's annotation. Wide transfers with one cause are named once. */
export function placeAnnotationFindings(found: [Member, AnnotationFindings][]): Finding[] {
  return [
    ...found.flatMap(([{ application }, { unplaced }]) =>
      unplaced.map((finding) => ({ ...placeOf(application!, ANNOTATION_FIELD), ...finding }))
    ),
    ...warnings("wide-transfer", oneForEachCause(found.flatMap(([, { wide }]) => wide ?? []))),
  ];
}

/** What keeps the sidecar from seeing the files that an annotation watches. */
function transferFaults(name: string, { entries, sent }: Annotation, job: RenderJob, tree: Tree): Fault[] {
  const link = escapingLink(tree, sent);
  if (link) {
    return [{
      message: `Argo CD would refuse to send "${sent}", because the symbolic link ${link} leads out of it`,
      hint: "Remove the link, or add its target to the annotation, with no space in front.",
    }];
  }
  if (readsFromGit(job) || entries.every((entry) => isWithin(entry, sent))) return [];
  return [{
    message: `${name} has watch-only entries, but would be sent only "${sent}" and read nothing from Git`,
    hint: `Copy the annotation into the plugin variable ${PLUGIN_ENV.inputs}.`,
  }];
}

/** Argo CD does not render again for a commit that changes only such a path. */
function uncoveredReads(name: string, { entries }: Annotation, reads: string[], view: Tree): Fault[] {
  const isCovered = (path: string): boolean =>
    entries.some((entry) => isWithin(path, entry)) ||
    (view.kind(path) === "file" && entries.some((entry) => matches(entry, path)));
  return outermost(reads.filter((path) => !isCovered(path) && view.kind(path))).map((path) => ({
    message: `${name} reads "${path}", which its ${PATH_ANNOTATION} does not cover`,
    hint: `Add /${path === "." ? "" : path} to the annotation, or let the generator write it (manifestGeneratePaths).`,
  }));
}

/** As Argo CD matches: segment by segment, with `**` no different from `*`. */
function matches(entry: string, path: string): boolean {
  const [pattern, segments] = [entry.split("/"), path.split("/")];
  return pattern.length === segments.length && pattern.every((it, index) => segmentMatcher(it)(segments[index]));
}

function oneForEachCause(transfers: WideTransfer[]): Fault[] {
  return [...Map.groupBy(transfers, ({ cause, hint }) => cause + hint).values()].map(([first, ...others]) => {
    const { name, file, cause, hint, root, own, sent } = first;
    const more = others.length > 0 ? ` and ${plural(others.length, "more Application")}` : "";
    const what = root === "." ? "the whole repository" : `"${root}"`;
    const message = `${cause} ${what} for ${name}${more}: ${sent} files, where its own folder has ${own}`;
    return { file, message, hint };
  });
}

/** Argo CD sends far more for a member than its folder. */
interface WideTransfer {
  name: string;
  file: string;
  cause: string;
  hint: string;
  /** The folder that is sent. */
  root: string;
  /** How many files are in the member's own folder, and in the one that is sent. */
  own: number;
  sent: number;
}

function wideTransfer(
  { name, shortfall }: AnnotationFacts,
  file: string,
  annotation: Annotation | undefined,
  tree: Tree,
): WideTransfer | undefined {
  const { dir, entries, sent: root } = annotation ?? { dir: dirOf(file), entries: [], sent: "." };
  if (root === dir || (entries.length === 0 && shortfall === undefined)) return undefined;
  const [own, sent] = [countFiles(tree, dir), countFiles(tree, root)];
  if (sent < own * FAR_MORE.times || sent < own + FAR_MORE.files) return undefined;

  const transfer = { name, file, root, own, sent };
  if (shortfall !== undefined) return { ...transfer, cause: "Argo CD sends", hint: `It gets ${shortfall}.` };
  const culprits = entries.filter((entry) => commonDir(dir, [entry]) === root);
  const culprit = culprits.find((entry) => tree.view().kind(entry)) ?? culprits[0];
  return { ...transfer, cause: `"${culprit}" makes Argo CD send`, hint: "Use manifestGeneratePaths: inline." };
}

function countFiles(tree: Tree, dir: string): number {
  return tree.view().remember(`file count\0${dir}`, (view) => filesBelow(view, dir).length);
}
