import { fail, mapAll } from "../../base/fault.ts";
import { submodulesOf } from "../../repository/git/submodules.ts";
import { fileMatcher } from "../../repository/glob.ts";
import { isWithin, nameOf, sortPaths, tryResolve } from "../../repository/paths.ts";
import { select, suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { GeneratorSource } from "./schema.ts";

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
  const searched = submodulesOf(tree.view()).filter(({ skipped }) => !skipped).map(({ path }) => path)
    .filter((module) => [...tree.reads].some((path) => isWithin(path, module)));
  mapAll(searched, (file) => {
    if (tree.kind(file) !== "dir" || tree.list(file).length > 0) return;
    fail("is a submodule that is not checked out", { file, hint: "Run git submodule update --init --recursive." });
  });
}
