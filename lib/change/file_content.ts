// Says what kind of file a changed one is, when nothing that nyl previews reads it.

import { isToolFolder } from "../argocd/application_source.ts";
import { legibleText } from "../fleet/root_folder.ts";
import type { NotDeployedFile } from "../report/review.ts";
import { TOOL_FILES } from "../repository/named_paths.ts";
import { dirOf, lineage, nameOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";

const YAML = /\.(ya?ml|json)$/;
const VALUES = /(^|[/._-])values([/._-]|$)/;
/** The files that Jsonnet, Helmfile, CUE, ytt and Kustomize's generators take. */
const SOURCE_OF_A_TOOL = /\.(ya?ml|json|jsonnet|libsonnet|gotmpl|tpl|cue|star|env|properties|tgz)$/;
const DOCUMENTATION = /(^|\/)(LICENSE|OWNERS|CODEOWNERS|[^/]*\.(md|rst|adoc))$/;
/** The settings of forges, editors and linters. `.argocd-source.yaml` and a folder such as `.argocd` are not among them. */
const HIDDEN = /(^|\/)\.(?!argo|gitops|env)/;
/** The settings of common tools that are not hidden. */
const OTHER_TOOL =
  /(^|\/)(renovate|Taskfile|mkdocs|package|package-lock|tsconfig|(docker-)?compose|codecov|catalog-info)\.\w+$/;

/** `trees` are the head and the base, of which at least one has the file. */
export function contentOf(path: string, trees: readonly Tree[]): NotDeployedFile["content"] {
  if (TOOL_FILES.includes(nameOf(path)) || /\.(jsonnet|libsonnet)$/.test(path)) return "manifest";
  if (!YAML.test(path) || HIDDEN.test(path)) return "other";
  if (trees.some((tree) => looksLikeManifest(tree.view(), path))) return "manifest";
  return VALUES.test(path) ? "values" : "other";
}

function looksLikeManifest(view: Tree, path: string): boolean {
  try {
    const text = legibleText(view, path);
    return /^[\s{]*"?apiVersion"?\s*:/m.test(text) && /\bkind"?\s*:/.test(text);
  } catch {
    // This side lacks the file.
    return false;
  }
}

/** Whether a renderer that nyl cannot follow may well read a file. In a chart or a kustomization, any file may be data. */
export function couldBeDeployed(path: string, trees: readonly Tree[]): boolean {
  if ([HIDDEN, DOCUMENTATION, OTHER_TOOL].some((pattern) => pattern.test(path))) return false;
  if (SOURCE_OF_A_TOOL.test(path) || TOOL_FILES.includes(nameOf(path))) return true;
  return lineage(dirOf(path)).some((dir) => trees.some((tree) => isToolFolderIn(tree.view(), dir)));
}

function isToolFolderIn(view: Tree, dir: string): boolean {
  try {
    return isToolFolder(view, dir);
  } catch {
    // It lies in a submodule whose files this side lacks.
    return true;
  }
}
