import { once, withValueAt } from "../../base/data.ts";
import { fail, type Place } from "../../base/fault.ts";
import { countNewlines } from "../../base/text.ts";
import { findOwnRelease, type OwnRelease, refuseSharedRelease, sharedReleaseOf } from "../../load/own_release.ts";
import { findRelease, type Release } from "../../load/release.ts";
import { type Manager, reconcilerFor, refuseUnhandled } from "../../manager/manager.ts";
import { type Source, splitDocuments } from "../../manifest/document.ts";
import { emitYaml } from "../../manifest/emit_yaml.ts";
import { isMeantForNyl } from "../../manifest/nyl_api.ts";
import { placeOf, type Resource, resourcesIn } from "../../manifest/resource.ts";
import { mayHideRelease, mentionsNyl, namesRelease, upToLastMention } from "../../manifest/text_heuristics.ts";
import type { Context } from "../../project/context.ts";
import { namesUsedBy } from "../../template/affecting.ts";
import { mayHaveTags, mayUseFiles } from "../../template/parse.ts";
import type { Tag } from "../../template/tree.ts";

/** The key `patches` and the lines below it. Patches have no bearing on the Application, so they may hold secrets. */
const PATCHES = /^( +)patches:.*(?:\n(?:\1[ -].*|\{%.*| *(?:#.*)?$))*/gm;

/**
 * The NylRelease of a file, as its own render will see it. Faults elsewhere in the file are left for that render to
 * report, but anything that might be a lost release is a fault here.
 */
export function scanFile(file: string, text: string, context: () => Context, manager: Manager): Release | undefined {
  const shared = mayUseFiles(text) && !namesRelease(text) && sharedReleaseOf(file, text, context());
  if (shared) refuseSharedRelease(file, shared);
  // Most of a file comes after its last mention of Nyl, and cannot matter unless a block leads there.
  const head = upToLastMention(text);
  const isTemplated = mayHaveTags(head);
  let found: OwnRelease;
  try {
    found = findOwnRelease(file, isTemplated ? text : head, context);
  } catch (error) {
    const mayHideOne = splitDocuments({ file, text }).some((document) =>
      mayHideRelease(document.text, kindsOf(manager))
    );
    if (namesRelease(text) || mayHideOne) throw error;
    return undefined;
  }
  if (isTemplated && namesRelease(text)) refuseSecretsIn(found, text, context());
  return found.release ?? disguisedRelease(found.source, context, manager);
}

/** The scan has no key, so it cannot know what a release would be if that depended on a secret. */
function refuseSecretsIn({ release, source: { file }, tags }: OwnRelease, text: string, context: Context): void {
  const patches = once(() => [...text.matchAll(PATCHES)]);
  const printsInPatches = ({ type, start }: Tag): boolean =>
    type === "print" && patches().some(({ 0: { length }, index }) => start >= index && start < index + length);
  const tag = tags.find((it) => namesUsedBy(it).includes("secrets") && !printsInPatches(it));
  if (tag) refuseSecret({ file, line: countNewlines(text, 0, tag.start) + 1 });
  if (!context.usedSecrets) return;
  if (!release) refuseSecret({ file });
  const relevant = emitYaml(withValueAt(release.resource.object, ["spec", "patches"], undefined));
  if (context.holdsPlaceholder(relevant)) refuseSecret(placeOf(release.resource));
}

/** For a file that spells out no release. It fails if one of the documents may have been meant as one. */
function disguisedRelease(source: Source, context: () => Context, manager: Manager): Release | undefined {
  const resources = splitDocuments(source).filter(({ text }) => mentionsNyl(text)).flatMap((document): Resource[] => {
    try {
      return resourcesIn(document);
    } catch (error) {
      if (mayHideRelease(document.text, kindsOf(manager))) throw error;
      return [];
    }
  });
  const release = findRelease(resources);
  if (release) return release;
  const stray = resources.find(({ object }) => isMeantForNyl(object) && !reconcilerFor(manager, object, context()));
  return stray && refuseUnhandled(manager, stray);
}

function kindsOf({ reconcilers }: Manager): (string | undefined)[] {
  return reconcilers.map(({ kind }) => kind?.kind);
}

function refuseSecret(place: Place): never {
  fail("the NylRelease depends on a secret, and Applications are generated without the key", {
    ...place,
    hint: "Use a value or a variable there.",
  });
}
