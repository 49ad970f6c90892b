import { fail } from "../../base/fault.ts";
import { findRelease, type Release } from "../../load/release.ts";
import { findTags, mayHaveTags, type Tag } from "../../load/template/tags.ts";
import { renderTemplate } from "../../load/template/template.ts";
import { type Manager, reconcilerFor, refuseUnhandled } from "../../manager/manager.ts";
import { type Document, type Source, splitDocuments } from "../../manifest/document.ts";
import { isMeantForNyl } from "../../manifest/nyl_api.ts";
import { placeOf, type Resource, resourcesIn } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { PLACEHOLDER } from "../../project/secrets.ts";

const MENTIONS_NYL = /nyl|niklasrosenstein/i;
/** For text that cannot be parsed. A mention in a comment does not count. */
const NAMES_RELEASE = /^[^#\n]*kind["']?\s*:?\s*["']?nyl\W?rel/im;
const NAMES_NYL_API = /^[^#\n]*apiVersion["']?\s*:?\s*["']?[\w.]*(nyl\b|niklasrosenstein)/im;

/** Whether a file could hold a release at all. If not, it need not even be YAML. */
export function mentionsNyl(text: string): boolean {
  return MENTIONS_NYL.test(text);
}

/**
 * The NylRelease of a file, as its own render will see it. Faults elsewhere in the file are left for that render to
 * report, but anything that might be a lost release is a fault here.
 */
export function scanFile(file: string, text: string, context: () => Context, manager: Manager): Release | undefined {
  const source = mayHaveTags(text) ? templated(file, text, context) : { file, text };
  if (source === undefined) return undefined;

  const resources: Resource[] = [];
  let suspicion: unknown;
  for (const document of splitDocuments(source)) {
    if (!mentionsNyl(document.text)) continue;
    try {
      resources.push(...resourcesIn(document));
    } catch (error) {
      if (NAMES_RELEASE.test(document.text)) throw error;
      if (NAMES_NYL_API.test(document.text)) suspicion ??= error;
    }
  }
  const release = findRelease(resources);
  if (source.originalLine && NAMES_RELEASE.test(text)) refuseSecrets(release, context());
  if (release) return release;
  if (suspicion) throw suspicion;
  const stray = resources.find(({ object }) => isMeantForNyl(object) && !reconcilerFor(manager, object, context()));
  return stray && refuseUnhandled(manager, stray);
}

/** The scan has no key, so it cannot know what a release would be if that depended on a secret. */
export function refuseSecrets(release: Release | undefined, context: Context): void {
  if (!context.usedSecrets || (release && !release.resource.document.text.includes(PLACEHOLDER))) return;
  fail("the NylRelease depends on a secret, and Applications are generated without the key", {
    ...release ? placeOf(release.resource) : { file: context.invocation.file },
    hint: "Use a value or a variable there.",
  });
}

/** As much of the file, templated, as it takes to know its NylRelease. Undefined if it has nothing of Nyl's. */
function templated(file: string, text: string, context: () => Context): Source | undefined {
  const documents = splitDocuments({ file, text });
  const written = documents.filter((document) => NAMES_RELEASE.test(document.text));
  const head = written.length === 1 ? text.slice(0, endOf(written[0])) : undefined;
  // Only a statement or a comment can reach from one document into another.
  if (head !== undefined && !written[0].text.includes("{{") && !/\{[%#]/.test(head)) {
    return { file, text };
  }
  try {
    return renderTemplate(file, text, context());
  } catch (error) {
    if (written.length === 0 && !NAMES_NYL_API.test(text)) return undefined;
    const alone = head === undefined ? undefined : templatedAlone(file, text, written[0], context());
    if (alone) return alone;
    throw error;
  }
}

/** Renders the document without those that follow, and then without what the others print. */
function templatedAlone(file: string, text: string, document: Document, context: Context): Source | undefined {
  const isOurs = ({ start }: Tag): boolean => start >= document.offset && start < endOf(document);
  const head = text.slice(0, endOf(document));
  const onItsOwn = "\n".repeat(head.slice(0, document.offset).split("\n").length - 1) + document.text;
  const withoutOtherPrints = (part: string): Source =>
    renderTemplate(file, part, context, findTags(part, file).filter((tag) => tag.type !== "print" || isOurs(tag)));

  const attempts = [() => withoutOtherPrints(head), () => withoutOtherPrints(text)];
  if (!/\{[%#]/.test(head.slice(0, document.offset))) attempts.push(() => renderTemplate(file, onItsOwn, context));
  for (const attempt of attempts) {
    try {
      return attempt();
    } catch {
      // The fault to report, if none of these works, is that of the whole file.
    }
  }
}

function endOf({ offset, text }: Document): number {
  return offset + text.length;
}
