import { dirname } from "node:path";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import { git, runGit } from "./run.ts";

/** A working tree of a Git repository. */
export interface Checkout {
  root: string;
  /** The URLs of all its remotes, as written and as git rewrites them. */
  remotes: string[];
  /** Undefined when HEAD is detached. */
  branch?: string;
  /** Whether git leaves some of the tracked files off the disk. */
  sparse: boolean;
}

/** A folder on disk and each one above it. */
export function foldersUpFrom(dir: string): string[] {
  return dir === "/" ? [dir] : [dir, ...foldersUpFrom(dirname(dir))];
}

/** The root of the checkout that holds `dir`. In a linked worktree or a submodule, `.git` is a file. */
export function findCheckoutRoot(dir: string): string | undefined {
  return foldersUpFrom(dir).find((folder) => {
    const kind = host.lstat(`${folder}/.git`)?.kind;
    try {
      return kind === "file" || (kind !== undefined && host.lstat(`${folder}/.git/HEAD`) !== undefined);
    } catch {
      // A .git that only its owner may enter marks a checkout all the same.
      return true;
    }
  });
}

/**
 * The remotes of a checkout that git refuses to work in, as it does when another user owns it. They only tell whether
 * the refusal matters. Listing them runs nothing that the checkout's settings name.
 */
export async function remotesOfRefused(root: string, env: Record<string, string>): Promise<string[]> {
  const { stdout } = await runGit(["-c", `safe.directory=${root}`, "remote", "-v"], { env, cwd: root });
  return urlsIn(decodeOutput(stdout));
}

function urlsIn(remoteListing: string): string[] {
  return [...remoteListing.matchAll(/\t(.*) \((?:fetch|push)\)/g)].map(([, url]) => url);
}

export async function describeCheckout(root: string, env: Record<string, string>): Promise<Checkout> {
  const run = { env, cwd: root };
  const [rewritten, written, head] = await Promise.all([
    git(`read the checkout ${root}`, ["remote", "-v"], run),
    runGit(["config", "--get-regexp", String.raw`^(remote\..*\.(push)?url|core\.sparsecheckout)$`], run),
    runGit(["symbolic-ref", "--quiet", "HEAD"], run),
  ]);
  const settings = decodeOutput(written.stdout);
  // The last of several counts, and a key without a value is true.
  const sparse = [...settings.matchAll(/^core\.sparsecheckout(.*)/gm)].at(-1)?.[1];
  const urls = [...urlsIn(rewritten), ...[...settings.matchAll(/url (.*)/g)].map(([, url]) => url)];
  return {
    root,
    remotes: [...new Set(urls)],
    branch: /^refs\/heads\/(.*)/.exec(decodeOutput(head.stdout))?.[1],
    sparse: sparse !== undefined && !/^ (false|no|off|0|)$/i.test(sparse),
  };
}
