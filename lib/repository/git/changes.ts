import { fail } from "../../base/fault.ts";
import { outputOf } from "../../base/program.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Changes, Former } from "../store.ts";
import { parseBatch } from "./blobs.ts";
import { findCheckoutRoot } from "./checkout.ts";
import { git, type GitRun, runGit } from "./run.ts";

const [ABSENT, LINK, SUBMODULE] = ["000000", "120000", "160000"];
const RAW_DIFF = "diff --raw -z --no-renames --no-abbrev --relative --ignore-submodules=none".split(" ");

/**
 * Every path below the folder `root` that differs between a revision and the working tree, with what it was then.
 * Uncommitted and untracked files count, and a rename is a removal and an addition.
 */
export async function changesSince(root: string, revision: string, env: GitRun["env"]): Promise<Changes> {
  if (/^[-^]|\.\./.test(revision)) fail(`"${revision}" is not a single revision`);
  if (findCheckoutRoot(root) === undefined) fail(`cannot compare with ${revision}: ${root} is in no Git checkout`);
  const run = { env, cwd: root };
  const [diff, untracked] = await Promise.all([
    runGit([...RAW_DIFF, `${revision}^{commit}`, "--"], run),
    git("list the untracked files", ["ls-files", "-z", "--others", "--exclude-standard"], run),
  ]);
  if (!diff.success && /bad (revision|object)/.test(decodeOutput(diff.stderr))) {
    fail(`the checkout ${root} has no revision "${revision}"`, {
      hint: "Fetch it first; CI clones are often shallow.",
    });
  }

  const entries = [...outputOf(diff, `compare with ${revision}`).matchAll(/:(\d+) (\d+) (\w+) \w+ \w+\0([^\0]*)\0/g)]
    .map(([, mode, newMode, id, path]) => ({ mode, newMode, id, path }));
  const blobs = await readBlobs(
    entries.filter(({ mode }) => mode !== ABSENT && mode !== SUBMODULE).map((it) => it.id),
    run,
  );

  // A repository that is not a submodule is listed as its folder, with a slash.
  const formers = new Map<string, Former>(
    untracked.split("\0").slice(0, -1).map((it) => [it.replace(/\/$/, ""), null]),
  );
  for (const { mode, newMode, id, path } of entries) {
    if (mode === ABSENT) formers.set(path, null);
    else if (mode !== SUBMODULE) formers.set(path, { kind: mode === LINK ? "link" : "file", bytes: blobs.get(id)! });
    else if (newMode !== SUBMODULE || !host.lstat(`${root}/${path}/.git`)) formers.set(path, { kind: "submodule" });
    else (await changesSince(`${root}/${path}`, id, env)).forEach((it, inner) => formers.set(`${path}/${inner}`, it));
  }
  return formers;
}

async function readBlobs(ids: string[], run: GitRun): Promise<Map<string, Uint8Array>> {
  if (ids.length === 0) return new Map();
  const result = await runGit(["cat-file", "--batch"], { ...run, stdin: `${ids.join("\n")}\n` });
  if (!result.success) outputOf(result, "read the earlier files");
  const blobs = parseBatch(result.stdout);
  const missing = ids.find((id) => !blobs.has(id));
  return missing === undefined
    ? blobs
    : fail(`cannot read the earlier files: the checkout lacks the object ${missing}`);
}

/** The branches that may be a checkout's default one, as far as it can tell without asking its remotes. */
export async function defaultBranches(run: GitRun): Promise<string[]> {
  const usual = ["main", "master"];
  const patterns = [
    "refs/remotes/*/HEAD",
    ...usual.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`]),
  ];
  const refs = await git("list the branches", ["for-each-ref", "--format=%(refname) %(symref)", ...patterns], run);
  const known = [...refs.matchAll(/HEAD refs\/remotes\/[^/]+\/(.*)/g)].map(([, branch]) => branch);
  if (known.length > 0) return known;
  // CI systems fetch single refs, and leave no record of the remote's HEAD.
  const present = usual.find((name) => refs.includes(`/${name} `));
  return present ? [present] : usual;
}
