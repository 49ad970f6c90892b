import { cached } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { ESCAPES } from "../../base/text.ts";
import { tryResolve } from "../paths.ts";
import type { Tree } from "../tree.ts";

export const GITMODULES = ".gitmodules";

/** What .gitmodules says about one submodule. */
export interface Submodule {
  path: string;
  url?: string;
  /** With `update = none`, Git and Argo CD leave the submodule's folder empty. */
  skipped: boolean;
}

/** The submodules of a repository. There are none to be known if only a part of it is here. */
export function submodulesOf(tree: Tree): Submodule[] {
  if (tree.store.sent !== ".") return [];
  return tree.remember(
    "submodules",
    (view) => view.kind(GITMODULES) === "file" ? parseGitmodules(view.text(GITMODULES)) : [],
  );
}

/** A section's header, a setting, or both on one line. */
const LINE = /^\s*(?:\[(?<header>(?:"(?:[^"\\]|\\.)*"|[^\]"])*)\])?\s*(?:(?<key>[a-z][a-z\d-]*)\s*=(?<value>.*))?/i;
/** A value's next part: text in quotes, text without, or a comment. */
const VALUE_PART = /"((?:[^"\\]|\\.)*)"|((?:[^"\\#;]|\\.)+)|[#;].*/g;

/**
 * Reads the text of .gitmodules as `git config` does. A render needs it where no program may run: on a worker, and when
 * everything comes from the cache.
 */
export function parseGitmodules(text: string): Submodule[] {
  const sections = new Map<string, Map<string, string>>();
  let settings: Map<string, string> | undefined;
  for (const line of text.replace(/(?<!\\)\\\r?\n/g, "").split("\n")) {
    const { header, key, value } = LINE.exec(line)?.groups ?? {};
    if (header !== undefined) {
      const name = /^submodule(?:\s+"(.*)"|\.(.*))$/i.exec(header)?.slice(1).join("");
      settings = name === undefined ? undefined : cached(sections, name, () => new Map());
    }
    if (key !== undefined) settings?.set(key.toLowerCase(), parseValue(value));
  }
  return [...sections.values()].flatMap((section) => {
    const written = section.get("path");
    const path = written && tryResolve(".", written);
    return path ? [{ path, url: section.get("url"), skipped: section.get("update") === "none" }] : [];
  });
}

function parseValue(written: string): string {
  const parts = [...written.trimStart().matchAll(VALUE_PART)].filter(([part]) => !/^[#;]/.test(part));
  return parts.map(([, quoted, plain], index) => quoted ?? (index === parts.length - 1 ? plain.trimEnd() : plain))
    .join("").replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? letter);
}

/** A submodule's URL may be relative to that of its parent: `../lib.git`. */
export function submoduleUrl(parent: string, { path, url }: Submodule): string {
  if (!url) fail(`the submodule "${path}" of ${parent} has no URL in .gitmodules`);
  if (!/^\.\.?\//.test(url)) return url;
  const origin = /^(\w+:\/\/[^/]*\/|[^/]*:|\/?)/.exec(parent)?.[0] ?? "";
  const parentPath = parent.slice(origin.length).replace(/\/+$/, "");
  return origin + (tryResolve(parentPath, url) ?? fail(`the submodule URL "${url}" leads outside ${parent}`));
}
