import { withValueAt } from "../../base/data.ts";
import { fail, mapAll, type Place } from "../../base/fault.ts";
import { countNewlines } from "../../base/text.ts";
import { refuseSharedRelease, renderOwnFile, sharedReleaseOf } from "../../load/own_release.ts";
import { findRelease, type Release } from "../../load/release.ts";
import { namesUsedBy, tagsAffecting } from "../../template/affecting.ts";
import { mayHaveTags, mayUseFiles, parseTemplate } from "../../template/parse.ts";
import { renderParsed } from "../../template/template.ts";
import type { Tag } from "../../template/tree.ts";
import { type Manager, reconcilerFor, refuseUnhandled } from "../../manager/manager.ts";
import { type Document, type Source, splitDocuments } from "../../manifest/document.ts";
import { emitYaml } from "../../manifest/emit_yaml.ts";
import { isMeantForNyl } from "../../manifest/nyl_api.ts";
import { placeOf, type Resource, resourcesIn } from "../../manifest/resource.ts";
import { mayHideRelease, mentionsNyl, namesRelease, upToLastMention } from "../../manifest/text_heuristics.ts";
import type { Context } from "../../project/context.ts";
import { fileMatcher } from "../../repository/glob.ts";
import { isWithin, nameOf, sortPaths, tryResolve } from "../../repository/paths.ts";
import { select, suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import { submodules } from "./declare.ts";
import type { GeneratorSource } from "./schema.ts";

/** The key `patches` and the lines below it. Patches have no bearing on the Application, so they may hold secrets. */
const PATCHES = /^( +)patches:.*(?:\n(?:\1[ -].*|\{%.*| *(?:#.*)?$))*/m;

/**
 * The NylRelease of a file, as its own render will see it. Faults elsewhere in the file are left for that render to
 * report, but anything that might be a lost release is a fault here.
 */
export function scanFile(file: string, text: string, context: () => Context, manager: Manager): Release | undefined {
  const shared = mayUseFiles(text) && !namesRelease(text) && sharedReleaseOf(file, text, context());
  if (shared) refuseSharedRelease(file, shared);
  const head = upToLastMention(text);
  const find = (source: Source): Release | undefined => releaseIn(source, text, context, manager);
  if (!mayHaveTags(head)) return find({ file, text: head });

  const documents = splitDocuments({ file, text });
  const written = documents.filter((document) => namesRelease(document.text));
  if (written.length === 1) return scanDocument(written[0], context, find);
  let source: Source;
  try {
    source = renderOwnFile(file, text, context());
  } catch (error) {
    if (written.length > 0 || documents.some((document) => mayHideRelease(document.text, kindsOf(manager)))) {
      throw error;
    }
    return undefined;
  }
  return find(source);
}

/** Templates a file only as far as it takes to know the one document that is written as a NylRelease. */
function scanDocument(
  { source, offset, text: { length } }: Document,
  context: () => Context,
  find: (source: Source) => Release | undefined,
): Release | undefined {
  const { file, text } = source;
  if (!mayHaveTags(text.slice(0, offset + length))) return find(source);
  const template = parseTemplate(text);
  const affecting = tagsAffecting(template, offset, offset + length);
  const { 0: patches = "", index = 0 } = PATCHES.exec(text.slice(offset, offset + length)) ?? {};
  const printsInPatches = ({ type, start }: Tag): boolean =>
    type === "print" && start >= offset + index && start < offset + index + patches.length;
  const secret = affecting.direct.find((tag) => namesUsedBy(tag).includes("secrets") && !printsInPatches(tag));
  if (secret) refuseSecret({ file, line: countNewlines(text, 0, secret.start) + 1 });
  try {
    return find(renderParsed(file, affecting.template, { context: context() }));
  } catch (error) {
    if (affecting.template.tags.length === template.tags.length) throw error;
    try {
      // A block may have taken away a separator, and so joined the document to tags that were left as text.
      return find(renderOwnFile(file, text, context()));
    } catch {
      throw error;
    }
  }
}

/** `source` is what became of the file's `written` text. */
function releaseIn(source: Source, written: string, context: () => Context, manager: Manager): Release | undefined {
  const resources: Resource[] = [];
  let suspicion: unknown;
  for (const document of splitDocuments({ ...source, inRepository: true }).filter(({ text }) => mentionsNyl(text))) {
    try {
      resources.push(...resourcesIn(document));
    } catch (error) {
      if (namesRelease(document.text)) throw error;
      if (mayHideRelease(document.text, kindsOf(manager))) suspicion ??= error;
    }
  }
  const release = findRelease(resources);
  if (source.lineMap && namesRelease(written) && context().usedSecrets) {
    if (!release) refuseSecret({ file: source.file });
    const relevant = emitYaml(withValueAt(release.resource.object, ["spec", "patches"], undefined));
    if (context().holdsPlaceholder(relevant)) refuseSecret(placeOf(release.resource));
  }
  if (release) return release;
  if (suspicion) throw suspicion;
  const stray = resources.find(({ object }) => isMeantForNyl(object) && !reconcilerFor(manager, object, context()));
  return stray && refuseUnhandled(manager, stray);
}

function kindsOf({ reconcilers }: Manager): (string | undefined)[] {
  return reconcilers.map(({ kind }) => kind?.kind);
}

/** The scan has no key, so it cannot know what a release would be if that depended on a secret. */
function refuseSecret(place: Place): never {
  fail("the NylRelease depends on a secret, and Applications are generated without the key", {
    ...place,
    hint: "Use a value or a variable there.",
  });
}

const DEFAULT_INCLUDE = ["*.yaml", "*.yml"];
const DEFAULT_EXCLUDE = [".*", "_*", ".nyl/**"];

/** The files that a source selects and its filters let through, in order. `skip` hears of the others. */
export function findCandidates(
  tree: Tree,
  source: GeneratorSource,
  allowEmpty: boolean,
  skip: (path: string, reason: string) => void,
): string[] {
  const exclude = source.exclude ?? DEFAULT_EXCLUDE;
  const [included, excluded] = [fileMatcher(source.include ?? DEFAULT_INCLUDE), fileMatcher(exclude)];

  // People park releases in a hidden folder or one with an underscore, just as they do with single files.
  function isParked(folder: string): boolean {
    const pattern = `${nameOf(folder)[0]}*`;
    const parked = (pattern === ".*" || pattern === "_*") && exclude.includes(pattern);
    if (parked) skip(`${folder}/`, `it matches the exclude pattern "${pattern}"`);
    return parked;
  }

  const selections = mapAll(source.paths ?? [source.path!], (selector) => {
    const { matched, files } = select(tree, ".", selector, isParked);
    if (matched || allowEmpty) return files;
    fail(`the selector "${selector}" matches no path`, {
      hint: suggestPath(tree, tryResolve(".", selector) ?? ".") ??
        "Selectors start at the repository's root. If it may match nothing, set spec.allowEmpty: true.",
    });
  });
  refuseAbsentSubmodules(tree);

  return sortPaths(selections.length === 1 ? selections[0] : new Set(selections.flatMap((files) => [...files])))
    .filter((file) => {
      const pattern = excluded(file);
      if (pattern !== undefined) skip(file, `it matches the exclude pattern "${pattern}"`);
      else if (included(file) === undefined) skip(file, "it matches no include pattern");
      else return true;
    });
}

/** A submodule that is not checked out is an empty folder, which would pass for one without releases. */
function refuseAbsentSubmodules(tree: Tree): void {
  const searched = submodules(tree.view()).filter(({ skipped }) => !skipped).map(({ path }) => path)
    .filter((module) => [...tree.reads].some((path) => isWithin(path, module)));
  mapAll(searched, (file) => {
    if (tree.kind(file) !== "dir" || tree.list(file).length > 0) return;
    fail("is a submodule that is not checked out", { file, hint: "Run git submodule update --init --recursive." });
  });
}
