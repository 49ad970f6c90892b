import { parseAnnotation, PATH_ANNOTATION, transferRoot } from "../../argocd/path_annotation.ts";
import { textAt } from "../../base/data.ts";
import type { Fault } from "../../base/fault.ts";
import { placeOf } from "../../manifest/resource.ts";
import { segmentMatcher } from "../../source/wildcard.ts";
import { childOf, commonDir, dirOf, isWithin, outermost, resolvePath } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";
import { pluginSource } from "../application.ts";
import type { Member } from "../walk.ts";

/** "Far more" than an Application's own folder is both this many times its files and this many files more. */
const FAR_MORE = { times: 10, files: 20 };

interface Annotation {
  /** The Application's folder. */
  dir: string;
  entries: string[];
}

function annotationOf({ application }: Member): Annotation | undefined {
  const text = textAt(application?.object, ["metadata", "annotations", PATH_ANNOTATION]);
  if (!text) return undefined;
  const dir = resolvePath(".", textAt(pluginSource(application!.object), ["path"]) ?? ".");
  return { dir, entries: parseAnnotation(text, dir) };
}

/** The folder that Argo CD sends for a member, with narrowing on. */
export function sentFor(member: Member): string {
  const annotation = annotationOf(member);
  return annotation ? transferRoot(annotation.dir, annotation.entries) : ".";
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

/** `unannotated` is the reason, if a generator was asked for an annotation and could write none. */
export function wideTransfer(member: Member, unannotated: string | undefined): Fault[] {
  const { invocation: { tree, file }, loaded } = member.unit;
  const { dir, entries } = annotationOf(member) ?? { dir: dirOf(file), entries: [] };
  const root = transferRoot(dir, entries);
  // A generator reads its children's files by nature.
  const generates = loaded?.resources.some(({ object }) => object.kind === "ApplicationGenerator");
  if (root === dir || generates || (entries.length === 0 && unannotated === undefined)) return [];
  const [own, sent] = [countFiles(tree, dir), countFiles(tree, root)];
  if (sent < own * FAR_MORE.times || sent < own + FAR_MORE.files) return [];

  const what = `${root === "." ? "the whole repository" : `"${root}"`} for ${member.name}: ` +
    `${sent} files, where its own folder has ${own}`;
  const culprits = entries.filter((entry) => commonDir(dir, [entry]) === root);
  const culprit = culprits.find((entry) => tree.view().kind(entry)) ?? culprits[0];
  if (culprit === undefined) return [{ file, message: `Argo CD sends ${what}`, hint: `It has ${unannotated}.` }];
  const hint = culprit.endsWith(".toml") ? "Use manifestGeneratePaths: inline." : "Move that nearer to the release.";
  return [{ file, message: `"${culprit}" makes Argo CD send ${what}`, hint }];
}

function countFiles(tree: Tree, dir: string): number {
  return tree.view().remember(
    `file count\0${dir}`,
    (view) =>
      view.list(dir).reduce((sum, it) => sum + (it.kind === "dir" ? countFiles(tree, childOf(dir, it.name)) : 1), 0),
  );
}
