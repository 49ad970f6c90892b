import { fail, mapAll, messageOf } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { runGit } from "../source/git/run.ts";
import { parseGitUrl } from "../source/git/url.ts";
import { dirOf, lineage } from "../source/paths.ts";

/** The URL of a checkout's `origin`, or of its only remote, as it is written in the configuration. */
export async function remoteUrl(root: string, env: Record<string, string>): Promise<string> {
  const { stdout } = await runGit(["config", "--local", "--get-regexp", String.raw`^remote\..*\.url$`], {
    env,
    cwd: root,
  });
  const remotes = [...decodeOutput(stdout).matchAll(/^remote\.(.*?)\.url (.*)$/gm)];
  const chosen = remotes.find(([, name]) => name === "origin") ?? (remotes.length === 1 ? remotes[0] : undefined);
  return chosen?.[2] ?? fail('the repository has no remote named "origin"', {
    hint: "Give the URL by which Argo CD reaches it with --repo-url.",
  });
}

/** A URL that is fit to commit. Over HTTP, the user name too may be a token. */
export function withoutCredentials(url: string): string {
  const clean = url.trim().replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^(https?:[^?#]*).*/i, "$1")
    .replace(/^([a-z+]+:\/\/[^/:@]*):[^/]*@/i, "$1@");
  // The URL is not quoted, since one that cannot be read may still hold a password.
  return parseGitUrl(clean) ? clean : fail("the repository's URL is not one that Argo CD could use", {
    hint: "Give https://host/path, ssh://user@host/path or user@host:path with --repo-url.",
  });
}

/** Writes files below `root`; or none of them, if anything is in the way of one. */
export function writeNewFiles(root: string, files: Record<string, string>): void {
  mapAll(Object.keys(files), (file) => {
    const folder = lineage(dirOf(file)).findLast((dir) => (host.lstat(`${root}/${dir}`)?.kind ?? "dir") !== "dir");
    if (folder) fail("is not a folder, so nothing was written", { file: folder });
    if (host.lstat(`${root}/${file}`)) fail("exists already, so nothing was written", { file });
  });
  for (const [file, text] of Object.entries(files)) {
    try {
      host.makeDir(`${root}/${dirOf(file)}`);
      host.writeFile(`${root}/${file}`, text);
    } catch (error) {
      fail(`cannot be written: ${messageOf(error)}`, { file });
    }
  }
}
