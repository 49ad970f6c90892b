// A NylRelease is written in its own file, where a generator finds it by its text. `release.name` is known in that very
// file, so the NylRelease is rendered once ahead of the rest.

import { once } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { type Source, splitDocuments } from "../manifest/document.ts";
import { resourcesIn } from "../manifest/resource.ts";
import { namesRelease } from "../manifest/text_heuristics.ts";
import type { Context } from "../project/context.ts";
import { findRelease, type Release } from "./release.ts";
import { tagsAffecting } from "../template/affecting.ts";
import { parseTemplate } from "../template/parse.ts";
import { renderParsed } from "../template/template.ts";
import type { Template } from "../template/tree.ts";

/** Renders a file that may hold a NylRelease, and none that it lists under `spec.include`. */
export function renderOwnFile(file: string, text: string, context: Context): Source {
  const template = parseTemplate(text);
  return renderParsed(file, template, { context, release: ownRelease(file, template, context) });
}

/** Finds a file's NylRelease when it is first asked for, by rendering only the tags that affect it. */
export function ownRelease(file: string, template: Template, context: Context): () => Release | undefined {
  return once(() => {
    const written = splitDocuments({ file, text: template.text }).filter(({ text }) => namesRelease(text));
    const [first, last] = [written[0], written.at(-1)];
    if (!last) return undefined;
    const affecting = tagsAffecting(template, first.offset, last.offset + last.text.length);
    const source = renderParsed(file, affecting.template, { context });
    return findRelease(splitDocuments(source).filter(({ text }) => namesRelease(text)).flatMap(resourcesIn));
  });
}

/** The first file that a template includes or imports and that holds a NylRelease. Faults only end the search. */
export function sharedReleaseOf(file: string, text: string, context: Context): string | undefined {
  let found: string | undefined;
  try {
    renderParsed(file, parseTemplate(text), {
      context,
      onUse: (used, path) => found ??= namesRelease(used.text) ? path : undefined,
    });
  } catch {
    // A part of a release need not render on its own.
  }
  return found;
}

export function refuseSharedRelease(file: string, shared: string): never {
  fail(`takes a NylRelease from ${shared}`, {
    file,
    hint: "Write the NylRelease in the release's own file, where a generator looks for it. Its fields may call macros.",
  });
}
