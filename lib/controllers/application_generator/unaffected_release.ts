import { sourceOverrideNames } from "../../argocd/path_annotation.ts";
import { findRelease, type Release } from "../../load/release.ts";
import { renderTemplate } from "../../load/template/template.ts";
import { readResources } from "../../manifest/resource.ts";
import { mayHoldMoreThanRelease, upToLastMention } from "../../manifest/text_heuristics.ts";
import { aliasedKinds } from "../../project/alias.ts";
import type { Context } from "../../project/context.ts";
import { childOf } from "../../source/paths.ts";
import type { Touches } from "../../source/tree.ts";
import type { Namer } from "./name_template.ts";

/**
 * The release of a file that a change cannot have touched, found without loading it: one that holds only plain
 * manifests, and whose template read nothing that changed. Undefined if it takes loading to be sure.
 */
export function unaffectedReleaseIn(
  text: string,
  context: Context,
  nameOf: Namer,
  namespace: string,
  touches: Touches,
): Release | undefined {
  const { tree, dir, invocation: { file } } = context;
  if (mayHoldMoreThanRelease(text)) return undefined;
  try {
    tree.kind(file);
    const source = renderTemplate(file, text, context);
    const aliases = aliasedKinds(context.project().settings.aliases);
    if (mayHoldMoreThanRelease(source.text) || aliases.some((kind) => source.text.includes(kind))) return;

    const release = findRelease(readResources({ ...source, text: upToLastMention(source.text) }));
    if (!release || release.resource.item || release.include.length + release.inputs.length > 0) return;
    if (
      context.usedSecrets ||
      sourceOverrideNames(nameOf(release, file), namespace).some((it) => tree.kind(childOf(dir, it)))
    ) {
      return;
    }
    return touches(tree.reads) || touches(context.projectTree.reads) ? undefined : release;
  } catch {
    // Loading will say what is wrong.
    return undefined;
  }
}
