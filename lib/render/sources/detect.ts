import { isInGit, namesNyl, sourceFolder } from "../../argocd/application_source.ts";
import { isMapping, type Mapping, own, textAt } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { KUSTOMIZATION_NAMES } from "../../manifest/text_heuristics.ts";
import type { SourceType } from "../../project/inputs.ts";
import { childOf } from "../../repository/paths.ts";
import { suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";

/** Fields that only say how to apply another, and do not by themselves make a source one of Kustomize's. */
const MODIFIERS = /^(forceCommon|labelWithout|labelInclude|commonAnnotationsEnvsubst)/;

/** The type that a source's fields say, or else the files in its folder. */
export function detectType(source: Mapping, tree: Tree, application: string | undefined): Exclude<SourceType, "ref"> {
  // Argo CD removes a tool's section that sets nothing, such as `directory: {recurse: false}`.
  const explicit = (["kustomize", "helm", "directory", "plugin"] as const)
    .filter((tool) => tool === "plugin" ? isMapping(source.plugin) : setsAnything(own(source, tool)));
  if (explicit.length > 1) fail(`the source has both ${explicit.join(" and ")}`, { hint: "Keep one." });
  const [type] = explicit;
  if (type === "plugin") return namesNyl(source) ? "nyl" : "plugin";
  if (!isInGit(source)) return type ?? "helm";

  const dir = requireFolder(source, tree, application);
  if (type !== undefined) return type;
  const has = (name: string): boolean => tree.kind(childOf(dir, name)) === "file";
  if (KUSTOMIZATION_NAMES.some(has)) return "kustomize";
  if (has("Chart.yaml")) return "helm";
  const lookalike = tree.list(dir).find(({ name, kind }) => kind !== "dir" && name.endsWith("Chart.yaml"));
  if (!lookalike) return "directory";
  fail("makes Argo CD take the folder for a chart, since its name ends in Chart.yaml", {
    file: childOf(dir, lookalike.name),
    hint: "Rename it, or set directory.include in the source.",
  });
}

function setsAnything(section: unknown): boolean {
  const isSet = ([key, value]: [string, unknown]): boolean => {
    if (key === "valuesObject") return isMapping(value);
    if (key === "jsonnet") return setsAnything(value);
    return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
  };
  return isMapping(section) && Object.entries(section).some((entry) => !MODIFIERS.test(entry[0]) && isSet(entry));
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
