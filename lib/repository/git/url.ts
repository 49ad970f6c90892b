import { fail } from "../../base/fault.ts";

export interface GitUrl {
  /** `ssh` for the `user@host:path` form, and `file` for a plain path. */
  scheme: string;
  /** With the port, unless that is the scheme's usual one. Empty for a local repository. */
  host: string;
  /** With no slash at either end, and no `.git`. */
  path: string;
  hasPassword: boolean;
}

const USUAL_PORTS: Record<string, string> = { ssh: "22", https: "443", http: "80", git: "9418", file: "" };
const FULL = /^([a-z][a-z+]*):\/\/(?:([^/?#]*)@)?(\[[\da-f:.]+\]|[\w.-]*)(?::(\d*))?(\/.*)?$/i;
const SCP_LIKE = /^(?:([^/@:]+)@)?(\[[\da-f:.]+\]|[\w.-]+):(?!:|\/\/)(.*)$/i;

/** Undefined for anything that git would read as an option, hand to a helper program, or not understand. */
export function parseGitUrl(written: string): GitUrl | undefined {
  const url = written.trim();
  // deno-lint-ignore no-control-regex
  if (/^-|[\x00-\x1f\x7f]/.test(url)) return undefined;
  const [rawScheme, user = "", host = "", port, path = ""] = partsOf(url);
  const scheme = rawScheme?.toLowerCase().replace(/^(git\+ssh|ssh\+git)$/, "ssh") ?? "";
  if (!Object.hasOwn(USUAL_PORTS, scheme) || user.startsWith("-") || host.startsWith("-")) return undefined;
  if (host === "" && scheme !== "file") return undefined;
  return {
    scheme,
    host: scheme === "file" ? "" : host.toLowerCase() + (port && port !== USUAL_PORTS[scheme] ? `:${port}` : ""),
    path: path.split("/").filter((segment) => segment !== "").join("/").replace(/\/?\.git$/i, ""),
    hasPassword: user.includes(":"),
  };
}

/** Scheme, user, host, port and path. */
function partsOf(url: string): (string | undefined)[] {
  const [full, short] = [FULL.exec(url), SCP_LIKE.exec(url)];
  if (full) return full.slice(1);
  if (short) return ["ssh", short[1], short[2], undefined, short[3]];
  return /^[./]/.test(url) ? ["file", "", "", undefined, url] : [];
}

export function requireGitUrl(url: string): GitUrl {
  return parseGitUrl(url) ?? fail(`"${url}" is not a Git URL`, {
    hint: "Write https://host/path, ssh://user@host/path or user@host:path.",
  });
}

/** Whether two URLs name one repository, over SSH or HTTPS alike. */
export function isSameRepository(first: string, second: string): boolean {
  // git would take `git@host/path` for a folder, so it is never fetched, but an `insteadOf` beside Argo CD can mend it.
  const [a, b] = [first, second].map((url) => parseGitUrl(url.replace(/^(\w[\w.-]*@[\w.-]+)\//, "$1:")));
  if (!a || !b) return false;
  if (a.scheme === "file" || b.scheme === "file") return a.scheme === b.scheme && a.path === b.path;
  return addressOf(a, b) === addressOf(b, a);
}

/** Hosted services have several addresses for a repository. Each pattern is rewritten to the usual one. */
const HOSTED_ALIASES: [RegExp, string][] = [
  [/^(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)(?::443)?\//, "$1/"],
  [/^(?:ssh\.dev\.azure\.com|vs-ssh\.visualstudio\.com)\/v3\/([^/]+\/[^/]+)\//, "dev.azure.com/$1/_git/"],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  // Azure DevOps leaves out the project where it has the repository's name.
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, "$1/$2/_git/$2"],
];
const GERRIT_SSH_PORT = ":29418";

/** The host and path of `url`, without what only sets its protocol apart from that of `other`. */
function addressOf(url: GitUrl, other: GitUrl): string {
  let path = url.path.replaceAll("%20", " ").toLowerCase();
  if (url.scheme !== "ssh" && other.scheme === "ssh") {
    // Over HTTP, Gerrit puts a/ before a repository, and Bitbucket Data Center puts scm/ before PROJECT/REPOSITORY.
    if (other.host.endsWith(GERRIT_SSH_PORT)) path = path.replace(/^a\//, "");
    else if (other.path.split("/").length === 2) path = path.replace(/^(?:[^/]+\/)?scm\/(?=[^/]+\/[^/]+$)/, "");
  }
  // One server has different ports for different protocols.
  const host = url.scheme === other.scheme ? url.host : url.host.replace(/:\d+$/, "");
  return HOSTED_ALIASES.reduce((address, [alias, usual]) => address.replace(alias, usual), `${host}/${path}`);
}
