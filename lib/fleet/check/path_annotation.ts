import { hasWatchOnlyEntries, PATH_ANNOTATION, transferRoot, watchedPaths } from "../../argocd/path_annotation.ts";
import { PLUGIN_ENV } from "../../argocd/plugin.ts";
import { watchOnlyFault, watchOnlyObstacle } from "../../argocd/version.ts";
import { listAt, type Mapping, own, textAt } from "../../base/data.ts";
import type { Fault, Place } from "../../base/fault.ts";
import { plural } from "../../base/text.ts";
import { escapingLink } from "../../controllers/application_generator/declare.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { Event } from "../../project/notes.ts";
import { repositoryOf } from "../../render/run_job.ts";
import { segmentMatcher } from "../../repository/glob.ts";
import { commonDir, dirOf, isWithin, outermost, tryResolve } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Member } from "../member.ts";
import type { Preview } from "../preview.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { errors, type Finding, warnings } from "./finding.ts";

/** "Far more" than an Application's own folder is both this many times its files and this many files more. */
const FAR_MORE = { times: 10, files: 20 };

interface Annotation {
  /** The Application's folder. */
  dir: string;
  /** The paths that Argo CD watches. */
  entries: string[];
  /** The folder that it sends, with narrowing on. */
  sent: string;
}

/** The annotation as it applies to one source, by default the main one. Relative entries start at its folder. */
function annotationOf({ application, job }: Member, source: Mapping = job.source): Annotation | undefined {
  const text = textAt(application?.object, ["metadata", "annotations", PATH_ANNOTATION]);
  if (!text) return undefined;
  const dir = tryResolve(".", textAt(source, ["path"]) ?? ".") ?? ".";
  return { dir, entries: watchedPaths(text, dir), sent: transferRoot(text, dir) };
}

/** The folder that Argo CD sends for a member, with narrowing on. It narrows only what it sends to a plugin. */
export function sentFor(member: Member): string {
  return member.inputs.kind === "nyl" ? annotationOf(member)?.sent ?? "." : ".";
}

/** Whether the sidecar reads from Git what Argo CD does not send for a member. */
export function readsFromGit({ job }: Member): boolean {
  const copy = listAt(job.source, ["plugin", "env"]).findLast((it) => own(it, "name") === PLUGIN_ENV.inputs);
  return hasWatchOnlyEntries(textAt(copy, ["value"]) ?? "");
}

/** What the path annotations of some members would make Argo CD miss, refuse, or send in vain. */
export async function checkPathAnnotations(
  preview: Preview,
  members: readonly RenderedMember[],
  events: readonly Event[],
): Promise<Finding[]> {
  const obstacle = await watchOnlyObstacle(preview.session, false);
  const shortfalls = new Map(events.filter((it) => it.topic === "annotation").map((it) => [it.subject, it.message]));
  const findings: Finding[] = [];
  const wide: WideTransfer[] = [];
  for (const member of members.filter((it) => annotationOf(it) || shortfalls.has(it.name))) {
    for (const [index, { job }] of member.sources.entries()) {
      const { reads, notPreviewed } = member.bySource[index];
      if (notPreviewed || reads.length === 0) continue;
      const view = (await repositoryOf(job, preview)).view();
      findings.push(...errors("not-covered", uncoveredReads(member, job.source, reads, view)));
    }
    if (member.inputs.kind !== "nyl") continue;
    const tree = (await repositoryOf(member.job, preview)).view();
    const unwatched = obstacle && readsFromGit(member)
      ? [{ ...placeOf(member.application!), ...watchOnlyFault(obstacle) }]
      : [];
    findings.push(...errors("not-sent", transferFaults(member, tree)));
    findings.push(...errors("not-covered", unwatched));
    wide.push(...wideTransfer(member, tree, shortfalls.get(member.name)));
  }
  return [...findings, ...warnings("wide-transfer", oneForEachCause(wide))];
}

/** What keeps the sidecar from seeing the files that a member's annotation watches. */
function transferFaults(member: Member, tree: Tree): Fault[] {
  const annotation = annotationOf(member);
  if (!annotation) return [];
  const place = (): Place => placeOf(member.application!, ["metadata", "annotations", PATH_ANNOTATION]);
  const link = escapingLink(tree, annotation.sent);
  if (link) {
    const message =
      `Argo CD would refuse to send "${annotation.sent}", because the symbolic link ${link} leads out of it`;
    return [{
      ...place(),
      message,
      hint: "Remove the link, or add its target to the annotation, with no space in front.",
    }];
  }
  if (readsFromGit(member) || annotation.entries.every((entry) => isWithin(entry, annotation.sent))) return [];
  return [{
    ...place(),
    message:
      `${member.name} has watch-only entries, but would be sent only "${annotation.sent}" and read nothing from Git`,
    hint: `Copy the annotation into the plugin variable ${PLUGIN_ENV.inputs}.`,
  }];
}

/** Argo CD does not render again for a commit that changes only such a path. */
function uncoveredReads(member: Member, source: Mapping, reads: string[], view: Tree): Fault[] {
  const annotation = annotationOf(member, source);
  if (!annotation) return [];
  const isCovered = (path: string): boolean =>
    annotation.entries.some((entry) => isWithin(path, entry)) ||
    (view.kind(path) === "file" && annotation.entries.some((entry) => matches(entry, path)));
  return outermost(reads.filter((path) => !isCovered(path) && view.kind(path))).map((path) => ({
    ...placeOf(member.application!, ["metadata", "annotations", PATH_ANNOTATION]),
    message: `${member.name} reads "${path}", which its ${PATH_ANNOTATION} does not cover`,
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
    const { member, cause, hint, root, own, sent } = first;
    const more = others.length > 0 ? ` and ${plural(others.length, "more Application")}` : "";
    const what = root === "." ? "the whole repository" : `"${root}"`;
    const message = `${cause} ${what} for ${member.name}${more}: ${sent} files, where its own folder has ${own}`;
    return { file: member.inputs.path, message, hint };
  });
}

/** Argo CD sends far more for a member than its folder. */
interface WideTransfer {
  member: Member;
  cause: string;
  hint: string;
  /** The folder that is sent. */
  root: string;
  /** How many files are in the member's own folder, and in the one that is sent. */
  own: number;
  sent: number;
}

/** `shortfall` is what kept a generator from writing the annotation that it was asked for. */
function wideTransfer(member: Member, tree: Tree, shortfall: string | undefined): WideTransfer[] {
  const { path: file, nyl } = member.inputs;
  const { dir, entries, sent: root } = annotationOf(member) ?? { dir: dirOf(file), entries: [], sent: "." };
  // A generator reads its children's files by nature.
  const generates = nyl?.resources.some(({ object }) => object.kind === "ApplicationGenerator");
  if (root === dir || generates || (entries.length === 0 && shortfall === undefined)) return [];
  const [own, sent] = [countFiles(tree, dir), countFiles(tree, root)];
  if (sent < own * FAR_MORE.times || sent < own + FAR_MORE.files) return [];

  const transfer = { member, root, own, sent };
  if (shortfall !== undefined) return [{ ...transfer, cause: "Argo CD sends", hint: `It gets ${shortfall}.` }];
  const culprits = entries.filter((entry) => commonDir(dir, [entry]) === root);
  const culprit = culprits.find((entry) => tree.view().kind(entry)) ?? culprits[0];
  return [{ ...transfer, cause: `"${culprit}" makes Argo CD send`, hint: "Use manifestGeneratePaths: inline." }];
}

function countFiles(tree: Tree, dir: string): number {
  return tree.view().remember(`file count\0${dir}`, (view) => filesBelow(view, dir).length);
}
