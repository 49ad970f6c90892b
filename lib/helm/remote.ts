import { fail } from "../base/fault.ts";
import { isRange } from "../base/version_range.ts";
import { FULL_COMMIT } from "../repository/git/revision.ts";
import { requireGitUrl } from "../repository/git/url.ts";
import { tryResolve } from "../repository/paths.ts";
import type { Remote } from "../repository/vendored.ts";

/** Whether a version names one chart, rather than a range or a branch. */
export function isExact(version: string): boolean {
  return /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/.test(version) || isDigest(version);
}

export function isDigest(version: string): boolean {
  return /^sha256:[\da-f]{64}$/.test(version);
}

/** Whether a Git revision is a commit or a version's tag. */
export function isPinned(revision: string): boolean {
  return isExact(revision) || FULL_COMMIT.test(revision);
}

/** As `remoteChart`, for a registry's URL that leaves out the chart's name, as in Chart.yaml and in Argo CD. */
export function chartInRepository(repository: string, name: string, version: string): Remote {
  if (repository.startsWith("git+")) fail(`Helm cannot take the chart ${name} from Git`);
  if (repository.startsWith("oci:") && !isExact(version) && !isRange(version)) {
    fail(`"${version}" is no version of the chart ${name}, and Helm takes no other tag`);
  }
  const url = repository.startsWith("oci:") ? `${repository.replace(/\/+$/, "")}/${name}` : repository;
  return remoteChart(url, name, version);
}

/** A chart in a repository, a registry or Git. The URL of one in a registry ends in the chart's name. */
export function remoteChart(url: string, name: string | undefined, version: string | undefined): Remote {
  if (url.startsWith("git+")) return gitChart(url.slice("git+".length), name ?? ".", version ?? "HEAD");
  if (!/^(https?|oci):\/\/[^\s/]\S*$/.test(url)) {
    fail(`"${url}" is not a chart repository`, { hint: "Write a URL that starts with https://, oci:// or git+." });
  }
  if (/^\w+:\/\/[^/]*@/.test(url)) refuseCredentials("helm repo add or helm registry login");
  if (version === undefined) fail(`the chart from ${url} needs a version`);
  const trimmed = url.replace(/\/+$/, "");
  if (url.startsWith("oci:")) return { type: "chart", url: trimmed, version };
  if (name === undefined) fail(`the chart from ${url} needs a name`);
  if (!/^\w[\w.+-]*$/.test(name)) fail(`"${name}" is not the name of a chart`);
  return { type: "chart", url: trimmed, name, version };
}

function gitChart(url: string, folder: string, version: string): Remote {
  if (requireGitUrl(url).hasPassword) refuseCredentials("a Git credential helper");
  const name = tryResolve(".", folder) ?? fail(`"${folder}" leads outside ${url}`);
  return { type: "git", url, name, version };
}

function refuseCredentials(instead: string): never {
  fail("the repository's URL holds credentials", { hint: `Take them out, and use ${instead}.` });
}
