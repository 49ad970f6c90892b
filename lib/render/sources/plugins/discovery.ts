// Whether a plugin's `discover` claims a folder, found without running anything.

import type { Plugin } from "../../../argocd/config_management_plugin.ts";
import { decodeOutput } from "../../../base/text.ts";
import { isWild, segmentMatcher } from "../../../repository/glob.ts";
import { childOf, nameOf } from "../../../repository/paths.ts";
import { select } from "../../../repository/select.ts";
import type { Tree } from "../../../repository/tree.ts";
import { literalOf, type Pipeline, pipelinesOf, Unrecognised } from "./shell.ts";

/** "unknown" if only running the plugin's command would tell. */
export type Verdict = "claims" | "passes" | "unknown";

/** The command that argocd-vault-plugin's manual gives for a folder with placeholders. */
const VAULT_DISCOVERY = String
  .raw`find . -name '*.yaml' | xargs -I {} grep "<path\|avp\.kubernetes\.io" {} | grep .`;

export function verdictOn(tree: Tree, dir: string, { discover }: Plugin): Verdict {
  try {
    return claims(tree, dir, discover) ? "claims" : "passes";
  } catch (error) {
    if (error instanceof Unrecognised) return "unknown";
    throw error;
  }
}

function claims(tree: Tree, dir: string, discover: Plugin["discover"] = { by: "nothing" }): boolean {
  switch (discover.by) {
    case "nothing":
      return false;
    case "fileName":
      // Go's own Glob knows neither ** nor braces.
      return matches(tree, dir, discover.pattern.replace(/\*+/g, "*").replace(/[{}]/g, "\\$&"));
    case "glob":
      return matches(tree, dir, discover.pattern);
    case "command":
      if (discover.command.at(-1)?.trim() === VAULT_DISCOVERY) return hasVaultPlaceholder(tree, dir);
      // A command claims a folder by printing anything, and find succeeds whether or not it finds.
      return pipelinesOf(discover.command).map((pipeline) => findPrints(tree, dir, pipeline)).includes(true);
  }
}

/** Argo CD joins the pattern to the folder, so a slash in front changes nothing. */
function matches(tree: Tree, dir: string, pattern: string): boolean {
  return select(tree, dir, pattern.replace(/^\/+/, "")).matched;
}

/** For `find . [-maxdepth N] [-type f] -name PATTERN`. */
function findPrints(tree: Tree, dir: string, [{ program, words, isSilent }, next]: Pipeline): boolean {
  const [start, ...rest] = words.map(literalOf);
  const tests = new Map(rest.flatMap((text, index) => index % 2 === 0 ? [[text, rest[index + 1]] as const] : []));
  const name = tests.get("-name");
  const depth = Number(tests.get("-maxdepth") ?? Infinity);
  const type = tests.get("-type");
  const known = [name, tests.get("-maxdepth"), type].filter((it) => it !== undefined);
  const isPlain = program === "find" && !next && !isSilent && start === "." && rest.length === 2 * known.length;
  if (!isPlain || name === undefined || !(depth >= 1) || (type ?? "f") !== "f") throw new Unrecognised();

  // Listing a folder would make all that is in it an input.
  if (depth === 1 && !isWild(name) && type === undefined) return tree.kind(childOf(dir, name)) !== undefined;
  const isNamed = segmentMatcher(name);
  return entriesBelow(tree, dir, depth).some(({ path, isFile }) => isNamed(nameOf(path)) && (isFile || !type));
}

function hasVaultPlaceholder(tree: Tree, dir: string): boolean {
  return entriesBelow(tree, dir, Infinity).some(({ path }) =>
    path.endsWith(".yaml") && tree.kind(path) === "file" &&
    /<path|avp\.kubernetes\.io/.test(decodeOutput(tree.bytes(path)))
  );
}

function* entriesBelow(tree: Tree, dir: string, depth: number): Generator<{ path: string; isFile: boolean }> {
  for (const { name, kind } of tree.list(dir)) {
    const path = childOf(dir, name);
    yield { path, isFile: kind === "file" };
    if (kind === "dir" && depth > 1) yield* entriesBelow(tree, path, depth - 1);
  }
}
