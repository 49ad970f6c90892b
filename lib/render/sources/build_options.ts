import { failIfAny } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import {
  type BuildOption,
  ENABLE_HELM,
  type KustomizationFolder,
  NO_LOAD_RESTRICTIONS,
} from "../../kustomize/folder.ts";
import { nameOf } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import { projectFor } from "./project.ts";
import type { SourceRequest } from "./source.ts";

const SPELLINGS: Record<BuildOption, RegExp> = {
  [ENABLE_HELM]: /--enable[-_]helm(?!=false)/,
  [NO_LOAD_RESTRICTIONS]: /--load[-_]restrictor[=\s]+(LoadRestrictionsNone|none)\b/,
};

/** The key of argocd-cm outside a comment, with the rest of its line and the lines that are indented below it. */
const SETTING = /^( *)(?:[^#\n ][^#\n]*?)?kustomize\.buildOptions[\w.]*\\?["']?(?: *[:=].*(?:\n\1 .*)*|\n *value:.*)/gm;
const MAY_SET = /\.(ya?ml|json|env|properties|tf)$|^[^.]+$/;

/** Fails, as Argo CD would, if a kustomization needs an option of `kustomize build` that Argo CD is not given. */
export function requireBuildOptions(needs: KustomizationFolder["needs"], request: SourceRequest): void {
  if (needs.size === 0) return;
  const configured = request.settings().kustomizeBuildOptions ?? projectFor(request).settings.kustomize_build_options;
  const allows = (option: BuildOption): boolean =>
    configured === undefined ? isSetInFiles(option, request.previewed) : SPELLINGS[option].test(configured);
  failIfAny(
    [...needs].filter(([option]) => !allows(option)).map(([option, reason]) => ({
      ...reason,
      message: `${reason.message}, which Argo CD allows only with ${option}`,
      hint:
        "Add that to kustomize.buildOptions in argocd-cm. If argocd-cm is not in this repository, repeat its value " +
        "as project.kustomize_build_options in nyl.toml.",
    })),
  );
}

/**
 * argocd-cm may come out of a ConfigMap, a patch, a generator's env file or the values of Argo CD's chart, and out of a
 * kustomization that needs the options itself. So the key is looked for in the repository's text, and not in any output.
 */
function isSetInFiles(option: BuildOption, tree: Tree): boolean {
  const settings = tree.view().remember("kustomize build options", settingsIn);
  const found = settings.find(({ text }) => SPELLINGS[option].test(text));
  // One file decides it, or else any file could.
  tree.kind(found?.file ?? ".");
  return found !== undefined;
}

function settingsIn(tree: Tree): { file: string; text: string }[] {
  return filesBelow(tree, ".", (dir) => nameOf(dir) !== "node_modules").flatMap(({ path: file, kind }) => {
    const text = kind === "file" && MAY_SET.test(nameOf(file)) ? textOrNothing(tree, file) : "";
    if (!text.includes("kustomize.buildOptions")) return [];
    return Array.from(text.matchAll(SETTING), ([match]) => ({ file, text: match }));
  });
}

/** A file that is too large or under Git LFS is not argocd-cm. */
function textOrNothing(tree: Tree, file: string): string {
  try {
    return decodeOutput(tree.bytes(file)).replaceAll("\r\n", "\n");
  } catch {
    return "";
  }
}
