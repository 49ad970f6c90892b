import { annotationEntries, sourceOverrideNames, transferRoot } from "../../argocd/path_annotation.ts";
import { compareText, own } from "../../base/data.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Inputs } from "../../manager/inputs.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { Context } from "../../project/context.ts";
import type { Declared, Inline } from "../../project/declared.ts";
import { childOf, isWithin, outermost } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";
import { escapingLink, listingOf, submodules } from "./transfer.ts";

/**
 * What a child Application will need, for its path annotation and plugin variables; or, where Argo CD would get it
 * wrong, the reason to say nothing. `tree` records what that answer depends on.
 */
export function declare(
  context: Context,
  inputs: Inputs,
  application: string,
  mode: "inputs" | "inline",
  tree: Tree,
): Declared | string {
  const { dir, invocation, usedProject, projectTree } = context;
  if (inputs.unknown) return inputs.unknown;
  if (tree.locate(dir).links.length > 0) return "its folder is reached through a symbolic link";

  const overrides = sourceOverrideNames(application).map((name) => childOf(dir, name));
  const override = overrides.find((path) => tree.kind(path) !== undefined);
  if (override) return `${override} can replace the file that is rendered, and the variables that declare its inputs`;

  const inline = mode === "inline" && usedProject ? inlineOf(context) : undefined;
  const paths = [...inputs.paths, ...overrides];
  if (usedProject?.file && !inline) paths.push(...projectTree.reads);
  // Git names only the submodule itself when anything in it changes.
  const modules = submodules(tree);
  const entries = annotationEntries(paths.map((path) => modules.find((it) => isWithin(path, it)) ?? path));
  // Without the release's own file there would be no Application.
  const listing = listingOf(tree, outermost(inputs.paths).filter((path) => path !== invocation.file));
  if (!entries || listing.missed) return "Argo CD misses changes to files whose names are not plain ASCII";

  const link = escapingLink(tree, transferRoot(dir, entries));
  if (link) return `Argo CD would refuse the symbolic link ${link}, which leads out of the folder that it sends`;
  return { inputs: entries, listing: listing.digest, projectFile: usedProject && (usedProject.file ?? null), inline };
}

function inlineOf({ usedProject, usedValues, profile }: Context): Inline | undefined {
  const { file, settings, values } = usedProject!;
  if (file === undefined) return undefined;
  const inline: Inline = { profile, settings, values };
  if (usedValues !== "all") {
    const names = [...usedValues].sort(compareText);
    inline.values = Object.fromEntries(names.flatMap((it) => own(values, it) === undefined ? [] : [[it, values[it]]]));
    inline.absent = names.filter((name) => own(values, name) === undefined);
  }
  return new TextEncoder().encode(emitJson(inline)).length > LIMITS.inlineBytes ? undefined : inline;
}
