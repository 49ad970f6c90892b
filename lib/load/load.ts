import { once } from "../base/data.ts";
import { fail, mapAll } from "../base/fault.ts";
import { type Source, splitDocuments } from "../manifest/document.ts";
import { placeOf, type Resource } from "../manifest/resource.ts";
import { isPlainObject, MANIFEST_NAME, namesRelease } from "../manifest/text_heuristics.ts";
import type { Context } from "../project/context.ts";
import { expandBraces, isWild } from "../repository/glob.ts";
import { nameOf, resolvePath, sortPaths } from "../repository/paths.ts";
import { select, suggestPath } from "../repository/select.ts";
import { SECRETS_FILES } from "../secrets/config.ts";
import { blamingPlaceholders } from "../secrets/faults.ts";
import { CIPHERTEXT_START } from "../secrets/sops_file.ts";
import { referencesIn } from "../template/expression.ts";
import { type Globals, needsEngine, withoutTrailingObjects } from "../template/lookups.ts";
import { parseTemplate } from "../template/parse.ts";
import { renderParsed } from "../template/template.ts";
import { partsOfTag, type Template } from "../template/tree.ts";
import { readManifest } from "./encrypted.ts";
import { isKustomizeFile, refuseKustomizeFile } from "./kustomize_file.ts";
import { findOwnRelease, refuseSharedRelease } from "./own_release.ts";
import { findRelease, type Release } from "./release.ts";
import { refuseAmbiguousValues } from "./set_values.ts";
import { readWithoutEngine } from "./without_engine.ts";

/** A manifest and the files that it includes, templated and parsed. */
export interface Loaded {
  context: Context;
  release?: Release;
  /** In order, and without the NylRelease. */
  resources: Resource[];
  /** Whether every template has run. If not, only the NylRelease, nyl's other kinds and the paths that are read are known. */
  isEvaluated: boolean;
  /**
   * The same release with placeholders for its secrets, loaded once; undefined if that fails. The renderer takes it
   * further. The context's tracker compares itself with all that this one records.
   */
  withPlaceholders(): Loaded | undefined;
}

type Files = Pick<Loaded, "release" | "resources" | "isEvaluated">;

/**
 * How much of a release to parse. Most of it is plain Kubernetes objects, which need not be parsed to know its
 * `inputs`. Every file is read, and every tag evaluated, either way. Where only the `paths` that it reads are wanted, a
 * template that spells them out is not run, and so its faults may go unnoticed.
 */
export type LoadMode = "all" | "inputs" | "paths";

export function load(context: Context, mode: LoadMode): Loaded {
  const withPlaceholders = once((): Loaded | undefined => {
    try {
      return load(context.withPlaceholders(), mode);
    } catch {
      // All that the templates printed past this point counts as secret.
      return undefined;
    }
  });
  try {
    return { ...loadFiles(context, mode), context, withPlaceholders };
  } finally {
    // Any message from here on may quote what a template made of a secret, a fault of this load included.
    if (context.holdsSecrets) {
      withPlaceholders();
      context.secretTracker.compare();
    }
  }
}

function loadFiles(context: Context, mode: LoadMode): Files {
  const { file, text = context.tree.text(file) } = context.invocation;
  context.checkProfile();
  const template = parseTemplate(text);
  const ownRelease = once(() =>
    namesRelease(text) ? findOwnRelease(file, text, () => context, template).release : undefined
  );
  const own = loadFile(file, template, { context, release: ownRelease }, mode);
  const release = own ? findRelease(own) : ownRelease();
  if (!release) return { resources: own ?? [], isEvaluated: own !== undefined };

  const loadIncluded = (path: string): Resource[] | undefined => {
    const text = context.tree.text(path);
    if (isKustomizeFile(path, text)) refuseKustomizeFile({ file: path });
    return loadFile(path, parseTemplate(text), { context, release: () => release }, mode);
  };
  const files = [own, ...mapAll(includedFiles(release, context), loadIncluded)];
  const resources = files.flatMap((it) => it ?? []).filter((resource) => resource !== release.resource);
  if (files.length > 1) findRelease([release.resource, ...resources]);
  return { release, resources, isEvaluated: !files.includes(undefined) };
}

/** Undefined if the file's template did not have to run. */
function loadFile(file: string, template: Template, globals: Globals, mode: LoadMode): Resource[] | undefined {
  const { context } = globals;
  const { secretTracker } = context;
  const templates = [template];
  secretTracker.record({ text: template.text });
  const onUse = (used: Template, path: string): void => {
    if (namesRelease(used.text)) refuseSharedRelease(file, path);
    templates.push(used);
    secretTracker.record({ text: used.text });
  };
  let source: Source;
  try {
    const isWhole = mode === "all" || template.text.includes(CIPHERTEXT_START);
    const needed = isWhole ? template : withoutTrailingObjects(template, globals);
    const isWorthSparing = mode === "paths" && needsEngine(needed, globals);
    if (isWorthSparing && readWithoutEngine(file, template, globals, onUse)) return undefined;
    source = renderParsed(file, needed, { ...globals, onUse });
  } catch (error) {
    throw templates.flatMap(secretKeysIn).length > 0 ? blamingPlaceholders(error, secretTracker) : error;
  }
  if (context.usedSecrets) secretTracker.noteRead(context.usedSecrets, templates.flatMap(secretKeysIn));
  secretTracker.record(source);
  const parsesAll = mode === "all" || source.text.includes(CIPHERTEXT_START);
  const documents = splitDocuments(source).filter((it) => parsesAll || !isPlainObject(it.text));
  const resources = readManifest(documents, template.text, context);
  secretTracker.record(resources);
  refuseAmbiguousValues(file, template, resources);
  return resources;
}

/** The keys that a template can read: `secrets.db[name]` reads all below `db`, and `secrets | length` reads all. */
function secretKeysIn({ tags }: Template): string[][] {
  return referencesIn(tags.flatMap(partsOfTag)).filter(([name]) => name === "secrets").map(([, ...keys]) => keys);
}

/** The files under `spec.patches` of a release in the folder `dir`. */
export function patchFiles({ patches, resource }: Release, dir: string): string[] {
  const written = patches.flatMap(({ path }) => path ?? []);
  return mapAll(written, (path) => resolvePath(dir, path), () => placeOf(resource, ["spec", "patches"]));
}

/** In the order of the selectors, and each once. The release's patches are no manifests. */
function includedFiles(release: Release, { tree, dir, invocation }: Context): Set<string> {
  const files = mapAll(release.include, (selector) => {
    const named = expandBraces(selector).filter((it) => !isWild(it)).map((it) => resolvePath(dir, it));
    const isManifest = (path: string): boolean =>
      named.includes(path) || (MANIFEST_NAME.test(nameOf(path)) && !SECRETS_FILES.includes(nameOf(path)));
    const found = sortPaths(select(tree, dir, selector, (folder) => nameOf(folder)[0] === ".").files).filter(
      isManifest,
    );
    if (found.length > 0) return found;
    fail(`spec.include: "${selector}" matches no manifest`, { hint: named[0] && suggestPath(tree, named[0]) });
  }, () => placeOf(release.resource, ["spec", "include"]));
  const patches = patchFiles(release, dir);
  return new Set(files.flat().filter((path) => path !== invocation.file && !patches.includes(path)));
}
