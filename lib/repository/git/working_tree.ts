// Argo CD sees what Git stores, and a working tree differs from that: it has ignored files, it may lack its submodules,
// and Git may have changed its line ends. This store shows a working tree as it would be once it is committed.

import { once } from "../../base/data.ts";
import { outputOf } from "../../base/program.ts";
import { host } from "../../host/mod.ts";
import { listedAhead } from "../listed_ahead.ts";
import { overlayStore } from "../overlay.ts";
import { childOf, isWithin } from "../paths.ts";
import { type Changes, diskStore, type Former, type Store } from "../store.ts";
import { findCheckoutRoot } from "./checkout.ts";
import { git, type GitRun, runGitSync } from "./run.ts";

const CARRIAGE_RETURN = 13;
const LINE_FEED = 10;

/** The files below the folder `root`. A path in `named` stays even if Git ignores it, since the user asked for it. */
export async function openWorkingTree(root: string, env: GitRun["env"], named: readonly string[]): Promise<Store> {
  if (findCheckoutRoot(root) === undefined) return diskStore(root);
  const pending = hiddenPaths(root, env);
  const disk = await listedAhead(diskStore(root), pending);
  const hidden = [...await pending].filter(([path, former]) =>
    former !== null || ![".", ...named].some((it) => isWithin(it, path))
  );
  const store = withStoredLineEnds(disk, env);
  return hidden.length > 0 ? overlayStore(store, new Map(hidden)) : store;
}

/** Each ignored file or folder as absent, and each submodule that is not checked out as one that cannot be read. */
async function hiddenPaths(root: string, env: GitRun["env"]): Promise<Changes> {
  const run = { env, cwd: root };
  const [ignored, submodules] = await Promise.all([
    git(
      "list the ignored files",
      ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"],
      run,
    ),
    submodulesIn(run),
  ]);
  const hidden = new Map<string, Former>(ignored.split("\0").slice(0, -1).map((it) => [it.replace(/\/$/, ""), null]));
  for (const submodule of submodules) {
    if (!host.lstat(`${root}/${submodule}/.git`)) {
      hidden.set(submodule, { kind: "submodule" });
      continue;
    }
    const inside = await hiddenPaths(`${root}/${submodule}`, env);
    for (const [path, former] of inside) hidden.set(childOf(submodule, path), former);
  }
  return hidden;
}

async function submodulesIn(run: GitRun): Promise<string[]> {
  if (!host.lstat(`${findCheckoutRoot(run.cwd)}/.gitmodules`)) return [];
  const index = await git("list the submodules", ["ls-files", "-z", "--stage"], run);
  return Array.from(index.matchAll(/(?:^|\0)160000 \w+ \d\t([^\0]*)/g), ([, path]) => path);
}

/** Reads files with the line ends that Git stores. Git is asked only once a text with a carriage return is met. */
export function withStoredLineEnds(store: Store, env: GitRun["env"]): Store {
  const converted = once(() => filesWithConvertedLineEnds({ env, cwd: store.root }));
  return {
    ...store,
    recipe: { root: store.root, sent: store.sent, isCheckout: true },
    read(path) {
      const bytes = store.read(path);
      // Git takes a file with a NUL for binary, and leaves it as it is.
      if (!bytes.includes(CARRIAGE_RETURN) || bytes.includes(0) || !converted().has(path)) return bytes;
      return bytes.filter((byte, at) => byte !== CARRIAGE_RETURN || bytes[at + 1] !== LINE_FEED);
    },
  };
}

/** The files that have CRLF on disk, and that `git add` would store with LF. */
function filesWithConvertedLineEnds(run: GitRun): Set<string> {
  const setting = runGitSync(["config", "--type=bool-or-str", "--default=false", "core.autocrlf"], run);
  const isAutomatic = outputOf(setting, "read core.autocrlf").trim() !== "false";
  const listing = runGitSync(["ls-files", "-z", "--eol", "--cached", "--others", "--exclude-standard"], run);
  const entries = outputOf(listing, "list the line ends").matchAll(
    /i\/(\S*) +w\/(?:crlf|mixed) +attr\/([^\t]*)\t([^\0]*)/g,
  );
  const isConverted = (inIndex: string, attribute: string): boolean => {
    if (attribute.startsWith("-text")) return false;
    if (attribute !== "" && !attribute.includes("=auto")) return true;
    // Left to decide for itself, Git keeps the carriage returns of a file that it has stored with some.
    return (isAutomatic || attribute !== "") && inIndex !== "crlf" && inIndex !== "mixed";
  };
  return new Set(entries.filter(([, inIndex, attribute]) => isConverted(inIndex, attribute.trim())).map((it) => it[3]));
}
