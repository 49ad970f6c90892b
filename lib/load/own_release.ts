// A NylRelease is written in its own file, and is rendered ahead of the rest of that file. That is how a generator finds
// it whatever else is wrong with the file, and how `release.name` is known in the very file that defines it.

import { fail } from "../base/fault.ts";
import { type Source, splitDocuments } from "../manifest/document.ts";
import { resourcesIn } from "../manifest/resource.ts";
import { namesRelease } from "../manifest/text_heuristics.ts";
import type { Context } from "../project/context.ts";
import { tagsAffecting, templateUpTo } from "../template/affecting.ts";
import { mayHaveTags, parseTemplate } from "../template/parse.ts";
import { renderParsed } from "../template/template.ts";
import type { Tag, Template } from "../template/tree.ts";
import { findRelease, type Release } from "./release.ts";

export interface OwnRelease {
  /** Undefined if the file has none, or switches it off. */
  release?: Release;
  /** The file, rendered as far as that took. */
  source: Source;
  /** The tags in the NylRelease's document, and those of the blocks around it. */
  tags: Tag[];
}

/**
 * Renders only the tags that affect the documents which are written as a NylRelease. If none is, any tag might print one,
 * so all are rendered. `context` is called only if a tag needs it. `parsed` is the text as a template, if that is at hand.
 */
export function findOwnRelease(file: string, text: string, context: () => Context, parsed?: Template): OwnRelease {
  const asWritten = { file, text, inRepository: true };
  if (!mayHaveTags(text)) return releaseIn(asWritten, []);
  const written = splitDocuments(asWritten).filter((document) => namesRelease(document.text));
  const last = written.at(-1);
  const start = written.at(0)?.offset ?? 0;
  const end = last ? last.offset + last.text.length : text.length;
  if (!mayHaveTags(text.slice(0, end))) return releaseIn({ ...asWritten, text: text.slice(0, end) }, []);

  const whole = parsed ?? parseTemplate(text);
  const affecting = tagsAffecting(templateUpTo(whole, end), start, end);
  const tags = last ? affecting.direct : [];
  try {
    return releaseIn(renderParsed(file, affecting.template, { context: context() }), tags);
  } catch (error) {
    if (affecting.template.tags.length === whole.tags.length) throw error;
    try {
      // A block may have taken away a separator, and so joined the document to tags that were left as text.
      return releaseIn(renderParsed(file, whole, { context: context() }), tags);
    } catch {
      throw error;
    }
  }
}

function releaseIn(source: Source, tags: Tag[]): OwnRelease {
  const documents = splitDocuments(source).filter(({ text }) => namesRelease(text));
  return { release: findRelease(documents.flatMap(resourcesIn)), source, tags };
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
