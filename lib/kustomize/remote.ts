import { fail } from "../base/fault.ts";
import { requireGitUrl } from "../repository/git/url.ts";
import { tryResolve } from "../repository/paths.ts";
import type { Remote } from "../repository/vendored.ts";

/** The start of a Git URL, up to its path: `https://host/`, `file://`, `user@host:` or a bare `github.com/`. */
const GIT_HOST = /^(?:file:\/\/|(?:https?|ssh):\/\/[^/]+\/|[a-z][a-z\d-]*@[^/:]+[/:]|github\.com[/:])/i;
/** What marks the end of the repository in the rest, in the order in which Kustomize looks. */
const REPOSITORY_ENDS = [/^(.*?_git\/[^/]*)(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)(.*)$/];
const GIT_SERVICES = /^https?:\/\/(github\.com|gitlab\.com|bitbucket\.org)\/(?!.*\/(raw|releases)\/)/i;

/** The file at an HTTP URL; undefined for any other text. */
export function remoteFile(written: string): Remote | undefined {
  if (!/^https?:/i.test(written)) return undefined;
  if (/^\w+:\/\/[^/]*@/.test(written)) fail("the URL holds credentials", { hint: "Take them out." });
  return { type: "manifest", url: written };
}

/**
 * The folder in a Git repository that a resource or component names; undefined for a local path.
 * `github.com/acme/ops/base/web?ref=v2` is the folder base/web of https://github.com/acme/ops at v2.
 */
export function remoteBase(written: string): Remote | undefined {
  const [address, query] = written.replace(/^git::/i, "").split("?", 2);
  const start = GIT_HOST.exec(address)?.[0];
  if (start === undefined) return undefined;
  const rest = address.slice(start.length);
  const usual = /^file:/i.test(start) ? /^(.*)()$/ : /^([^/]*\/[^/]*)(.*)$/;
  const [, repository, folder] = [...REPOSITORY_ENDS, usual].values().map((it) => it.exec(rest)).find((it) => it) ?? [];
  if (!repository) return undefined;

  const url = start.replace(/^github\.com.$/i, "https://github.com/").replace(/^([^/:]+)\/$/, "$1:") + repository;
  if (requireGitUrl(url).hasPassword) fail("the URL holds credentials", { hint: "Use a Git credential helper." });
  const parameters = new URLSearchParams(query);
  const name = tryResolve(".", folder) ?? fail(`"${folder}" leads outside ${url}`);
  return { type: "kustomization", url, name, version: parameters.get("ref") || parameters.get("version") || "HEAD" };
}

/**
 * Whether an HTTP URL among `resources` is a file rather than a Git repository. Kustomize tries one and then the other,
 * but inputs are worked out before anything is fetched, so the look of the URL has to tell.
 */
export function looksLikeFile(written: string): boolean {
  if (!/^https?:/i.test(written)) return false;
  if (/\.(ya?ml|json)(\?|$)/i.test(written)) return true;
  return !GIT_SERVICES.test(written) && !/[?&](ref|version)=|\.git\b|\/_git\/|[^:]\/\//.test(written);
}
