import { hasWatchOnlyEntries, PATH_ANNOTATION, transferRoot, watchedPaths } from "../../argocd/path_annotation.ts";
import { PLUGIN_ENV } from "../../argocd/plugin.ts";
import { watchOnlyFault, watchOnlyObstacle } from "../../argocd/version.ts";
import { textAt } from "../../base/data.ts";
import type { Fault } from "../../base/fault.ts";
import { plural } from "../../base/text.ts";
import { escapingLink } from "../../controllers/application_generator/transfer.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { Access } from "../../source/access.ts";
import { childOf, commonDir, dirOf, isWithin, outermost, resolvePath } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";
import { segmentMatcher } from "../../source/wildcard.ts";
import { pluginSource } from "../application.ts";
import type { Member } from "../walk.ts";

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

function annotationOf({ application }: Member): Annotation | undefined {
  const text = textAt(application?.object, ["metadata", "annotations", PATH_ANNOTATION]);
  if (!text) return undefined;
  const dir = resolvePath(".", textAt(pluginSource(application!.object), ["path"]) ?? ".");
  return { dir, entries: watchedPaths(text, dir), sent: transferRoot(text, dir) };
}

/** The folder that Argo CD sends for a member, with narrowing on. */
export function sentFor(member: Member): string {
  return annotationOf(member)?.sent ?? ".";
}

/** Whether the sidecar reads from Git what Argo CD does not send for a member. */
export function readsFromGit({ unit }: Member): boolean {
  return hasWatchOnlyEntries(unit.invocation.pluginEnv[PLUGIN_ENV.inputs] ?? "");
}

/** The members that the sidecar would refuse, because the stated Argo CD does not watch their watch-only entries. */
export async function unwatched(members: readonly Member[], access: Access): Promise<Fault[]> {
  const obstacle = await watchOnlyObstacle(access, false);
  return obstacle === undefined ? [] : members.filter((it) => it.application && readsFromGit(it))
    .map((member) => ({ ...placeOf(member.application!), ...watchOnlyFault(obstacle) }));
}

/** What keeps the sidecar from seeing the files that a member's annotation watches. */
export function transferFaults(member: Member): Fault[] {
  const annotation = annotationOf(member);
  if (!annotation) return [];
  const place = placeOf(member.application!, ["metadata", "annotations", PATH_ANNOTATION]);
  const link = escapingLink(member.unit.invocation.tree.view(), annotation.sent);
  if (link) {
    const message =
      `Argo CD would refuse to send "${annotation.sent}", because the symbolic link ${link} leads out of it`;
    return [{
      ...place,
      message,
      hint: "Remove the link, or add its target to the annotation, with no space in front.",
    }];
  }
  if (readsFromGit(member) || annotation.entries.every((entry) => isWithin(entry, annotation.sent))) return [];
  return [{
    ...place,
    message:
      `${member.name} has watch-only entries, but would be sent only "${annotation.sent}" and read nothing from Git`,
    hint: `Copy the annotation into the plugin variable ${PLUGIN_ENV.inputs}.`,
  }];
}

/** Argo CD does not render again for a commit that changes only such a path. */
export function uncoveredReads(member: Member): Fault[] {
  const annotation = annotationOf(member);
  if (!annotation) return [];
  const view = member.unit.invocation.tree.view();
  const isCovered = (path: string): boolean =>
    annotation.entries.some((entry) => isWithin(path, entry) || (view.kind(path) === "file" && matches(entry, path)));
  return outermost(member.unit.reads().filter((path) => !isCovered(path) && view.kind(path))).map((path) => ({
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

/**
 * One fault for each cause that makes Argo CD send far more than the folders of some members. `shortfalls` has, by
 * Application, what a generator could not do about that.
 */
export function wideTransfers(members: readonly Member[], shortfalls: ReadonlyMap<string, string>): Fault[] {
  const transfers = members.flatMap((member) => wideTransfer(member, shortfalls.get(member.name)) ?? []);
  return [...Map.groupBy(transfers, ({ cause, hint }) => cause + hint).values()].map(([first, ...others]) => {
    const { member, cause, hint, root, own, sent } = first;
    const more = others.length > 0 ? ` and ${plural(others.length, "more Application")}` : "";
    const what = root === "." ? "the whole repository" : `"${root}"`;
    const message = `${cause} ${what} for ${member.name}${more}: ${sent} files, where its own folder has ${own}`;
    return { file: member.unit.invocation.file, message, hint };
  });
}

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

function wideTransfer(member: Member, shortfall: string | undefined): WideTransfer | undefined {
  const { invocation: { tree, file }, loaded } = member.unit;
  const { dir, entries, sent: root } = annotationOf(member) ?? { dir: dirOf(file), entries: [], sent: "." };
  // A generator reads its children's files by nature.
  const generates = loaded?.resources.some(({ object }) => object.kind === "ApplicationGenerator");
  if (root === dir || generates || (entries.length === 0 && shortfall === undefined)) return undefined;
  const [own, sent] = [countFiles(tree, dir), countFiles(tree, root)];
  if (sent < own * FAR_MORE.times || sent < own + FAR_MORE.files) return undefined;

  const transfer = { member, root, own, sent };
  if (shortfall !== undefined) return { ...transfer, cause: "Argo CD sends", hint: `It gets ${shortfall}.` };
  const culprits = entries.filter((entry) => commonDir(dir, [entry]) === root);
  const culprit = culprits.find((entry) => tree.view().kind(entry)) ?? culprits[0];
  return { ...transfer, cause: `"${culprit}" makes Argo CD send`, hint: "Use manifestGeneratePaths: inline." };
}

function countFiles(tree: Tree, dir: string): number {
  return tree.view().remember(
    `file count\0${dir}`,
    (view) =>
      view.list(dir).reduce((sum, it) => sum + (it.kind === "dir" ? countFiles(tree, childOf(dir, it.name)) : 1), 0),
  );
}
