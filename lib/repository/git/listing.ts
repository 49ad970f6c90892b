import { cached } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { dirOf, nameOf } from "../paths.ts";
import { git, type GitRun } from "./run.ts";

/** An entry of a folder in a commit. */
export interface GitEntry {
  name: string;
  type: "file" | "link" | "dir" | "submodule";
  /** Of the blob or tree, or of the commit that a submodule is pinned to. */
  id: string;
  size: number;
}

/** The names in a commit, without the contents of its files. */
export interface Listing {
  /** Every folder, each before its subfolders. */
  folders: string[];
  /** Undefined if `dir` is not a folder. */
  entriesOf(dir: string): Map<string, GitEntry> | undefined;
}

const TYPES: Record<string, GitEntry["type"]> = { "040000": "dir", "120000": "link", "160000": "submodule" };

/**
 * The listing of a commit as text, grouped by folder so that a reader parses only the folders that it looks into.
 * With `|` for the NUL character: `.|dir ID 0 apps|file ID 12 nyl.toml||apps|file ID 340 web.yaml`.
 */
export async function listCommit(commit: string, run: GitRun): Promise<string> {
  const output = await git(
    `list the commit ${commit}`,
    ["--git-dir=.", "ls-tree", "-r", "-t", "-l", "-z", commit],
    run,
  );
  const folders = new Map([[".", ["."]]]);
  for (const [, mode, id, size, path] of output.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)) {
    const [type, siblings] = [TYPES[mode] ?? "file", folders.get(dirOf(path))];
    // Git refuses to check out such a commit too.
    if (!siblings || /^\.{0,2}$/.test(nameOf(path))) fail(`the commit ${commit} holds the invalid path "${path}"`);
    if (size === "BAD") fail(`the commit ${commit} arrived without "${path}"`);
    siblings.push(`${type} ${id} ${Number(size) || 0} ${nameOf(path)}`);
    if (type === "dir") folders.set(path, [path]);
  }
  return Array.from(folders.values(), (fields) => fields.join("\0")).join("\0\0");
}

export function parseListing(text: string): Listing {
  const sections = new Map(text.split("\0\0").map((section) => [section.split("\0", 1)[0], section]));
  const parsed = new Map<string, Map<string, GitEntry>>();
  return {
    folders: [...sections.keys()],
    entriesOf: (dir) => sections.has(dir) ? cached(parsed, dir, () => parseFolder(sections.get(dir)!)) : undefined,
  };
}

function parseFolder(section: string): Map<string, GitEntry> {
  const entries = new Map<string, GitEntry>();
  for (const line of section.split("\0").slice(1)) {
    const [type, id, size] = line.split(" ", 3);
    const name = line.slice(type.length + id.length + size.length + 3);
    entries.set(name, { name, type: type as GitEntry["type"], id, size: Number(size) });
  }
  return entries;
}
