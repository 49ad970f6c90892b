import { isInGit, namesNyl, sourceFolder } from "../../argocd/application_source.ts";
import type { Tool } from "../../argocd/source_settings.ts";
import { isMapping, type Mapping, textAt } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { KUSTOMIZATION_NAMES } from "../../manifest/text_heuristics.ts";
import type { SourceType } from "../../project/inputs.ts";
import { childOf, dirOf, nameOf } from "../../repository/paths.ts";
import { suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { RenderJob } from "../job.ts";
import { NotPreviewable } from "./source.ts";

const SECTIONS = ["kustomize", "helm", "directory", "plugin"] as const;

/** The type that a source's sections say, or else the files in its folder. A disabled tool leaves it to `directory`. */
export function detectType(source: Mapping, tree: Tree, job: RenderJob): Exclude<SourceType, "ref" | "oci"> {
  const isEnabled = (tool: string): boolean => !job.argoCd?.disabledTools.includes(tool as Tool);
  const explicit = SECTIONS.filter((tool) => isMapping(source[tool]));
  if (explicit.length > 1) fail(`the source has both ${explicit.join(" and ")}`, { hint: "Keep one." });
  const [type] = explicit;
  if (type === "plugin") return namesNyl(source) ? "nyl" : "plugin";
  if (!isInGit(source)) {
    if ((type ?? "helm") === "helm" && isEnabled("helm")) return "helm";
    throw new NotPreviewable([{ message: "it is a published chart or image that Argo CD does not give to Helm" }]);
  }

  const dir = requireFolder(source, tree, job.application?.name);
  if (type !== undefined) return isEnabled(type) ? type : "directory";
  if (job.application && isLink(tree, dir)) return "directory";
  const has = (name: string): boolean => tree.kind(childOf(dir, name)) === "file";
  if (isEnabled("kustomize") && KUSTOMIZATION_NAMES.some(has)) return "kustomize";
  if (!isEnabled("helm")) return "directory";
  if (has("Chart.yaml")) return "helm";
  refuseLookalike(tree, dir);
  return "directory";
}

/** Whether the last step of a path is a symbolic link. Argo CD does not look into such a folder by itself. */
export function isLink(tree: Tree, path: string): boolean {
  return tree.locate(path).links.includes(childOf(tree.locate(dirOf(path)).real, nameOf(path)));
}

function refuseLookalike(tree: Tree, dir: string): void {
  const lookalike = tree.list(dir).find(({ name, kind }) => kind !== "dir" && name.endsWith("Chart.yaml"));
  if (!lookalike) return;
  fail("makes Argo CD take the folder for a chart, since its name ends in Chart.yaml", {
    file: childOf(dir, lookalike.name),
    hint: "Rename it, or set directory.include in the source.",
  });
}

function requireFolder(source: Mapping, tree: Tree, application: string | undefined): string {
  const written = textAt(source, ["path"]) ?? "";
  if (written.startsWith("/")) fail(`the source's path "${written}" is absolute`, { hint: "Remove the first slash." });
  const dir = sourceFolder(source);
  // Asking the tree for a folder's kind would make all that is in the folder an input.
  if (tree.locate(dir).kind === "dir") return dir;
  const user = application === undefined ? "" : `, but is the source path of the Application ${application}`;
  fail(`${tree.kind(dir) ? "is not a folder" : "does not exist"}${user}`, { file: dir, hint: suggestPath(tree, dir) });
}
