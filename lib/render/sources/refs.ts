// Among several sources, a chart may take files from another: `$values/prod.yaml` is in the one with `ref: values`.

import { isInGit } from "../../argocd/application_source.ts";
import { normalisedUrl } from "../../argocd/projects.ts";
import { isBefore } from "../../argocd/releases.ts";
import type { SourceSettings } from "../../argocd/source_settings.ts";
import { cached, listAt, type Mapping, textAt } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { suggest } from "../../base/nearest.ts";
import type { Tree } from "../../repository/tree.ts";

/**
 * The repositories that a source's files are in, by their `ref`. No other is fetched. `tree` is the source's own, and
 * `find` gives that of another source.
 */
export async function findRefs(
  { source, tree, siblings }: { source: Mapping; tree: Tree; siblings: Mapping[] },
  settings: () => SourceSettings,
  find: (source: Mapping) => Promise<Tree>,
): Promise<Map<string, Tree>> {
  const trees = new Map<string, Tree>();
  const checkouts = new Map(isInGit(source) ? [[repositoryOf(source), tree.store.root]] : []);
  for (const ref of refsNamedBy(source)) {
    const other = sourceWith(ref, siblings, settings);
    const found = await find(other);
    if (cached(checkouts, repositoryOf(other), () => found.store.root) !== found.store.root) {
      fail(`$${ref} names a second revision of a repository that the chart already reads`, {
        hint: "Argo CD has one checkout of each repository. Give both sources the same targetRevision.",
      });
    }
    trees.set(ref, found);
  }
  return trees;
}

/** Whatever follows a leading `$` is taken for a ref, even the name of a build variable. */
function refsNamedBy(source: Mapping): Set<string> {
  const parameters = listAt(source, ["helm", "fileParameters"]).map((it) => textAt(it, ["path"]));
  const paths = [...listAt(source, ["helm", "valueFiles"]), ...parameters].map(String);
  return new Set(paths.flatMap((path) => /^\$([^/]*)/.exec(path)?.[1] ?? []));
}

function sourceWith(ref: string, siblings: Mapping[], settings: () => SourceSettings): Mapping {
  const found = siblings.find((it) => it.ref === ref);
  if (!found) {
    const known = siblings.flatMap((it) => textAt(it, ["ref"]) ?? []);
    fail(`a file's path starts with $${ref}, but no source has "ref: ${ref}"`, { hint: suggest(ref, known) });
  }
  if (siblings.length === 1 && isBefore(settings().version, "3.5")) {
    fail(`before 3.5, Argo CD does not know $${ref} in an Application with only one source`, {
      hint: "Start the path with a slash, for the root of the repository.",
    });
  }
  if (!isInGit(found)) fail(`the source with "ref: ${ref}" is not a Git repository`);
  return found;
}

function repositoryOf(source: Mapping): string {
  return normalisedUrl(textAt(source, ["repoURL"]) ?? "");
}
