import { fail } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { outputOf, runProgram, runProgramSync } from "../../base/program.ts";
import { decodeOutput } from "../../base/text.ts";
import type { ProgramResult } from "../../host/mod.ts";
import { type Access, argoCdCertificates, timeLimit } from "../access.ts";
import { isDiskFull } from "../cache_roots.ts";
import { causeAtRepository, failToFetch, type Target } from "../fetch_failure.ts";
import { parseGitUrl } from "./url.ts";

export interface GitRun {
  env: Record<string, string>;
  cwd: string;
  /** The repository that git will contact, if any. */
  url?: string;
  stdin?: string;
}

const DEFAULT_TIMEOUT_SECONDS = 120;

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  // Unlike BatchMode, this leaves the user's own SSH command in force.
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
};

const TRACE_HEADERS = { GIT_TRACE_CURL: "1", GIT_TRACE_CURL_NO_DATA: "1" };

/** Set while a Git hook runs, these would point our commands at the hook's repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;
/** What Argo CD provides for the Application's own repository. Its askpass answers whichever host asks. */
const ARGOCD_CREDENTIALS = /^(GIT_ASKPASS|GIT_SSH_COMMAND|GIT_SSL_(CERT|KEY|NO_VERIFY)|ARGOCD_(GIT|ASK_PASS)_.*)$/;

export async function runGit(args: string[], { env, cwd, url, stdin }: GitRun): Promise<ProgramResult> {
  const run = { program: "git", args, cwd, stdin };
  if (url === undefined) return runProgram({ ...run, env: gitEnvironment(env) });

  const contact = (at: string, more?: Record<string, string>): Promise<ProgramResult> => {
    return runProgram({ ...run, timeoutSeconds: gitTimeout(env), env: { ...gitEnvironment(env, url, at), ...more } });
  };
  // Where git holds Argo CD's credentials it follows no redirect, so those within the host are followed here.
  for (let at = url, redirects = 0;; redirects++) {
    const result = await contact(at);
    const isRedirect = !result.success && /returned error: 30[12378]/.test(decodeOutput(result.stderr));
    if (!isRedirect || !isTrusted(env, url) || redirects === LIMITS.redirects) return result;
    const next = redirectIn(decodeOutput((await contact(at, TRACE_HEADERS)).stderr), at);
    if (!isTrusted(env, next)) {
      fail(`${url} redirects to another host or protocol, where Argo CD's credentials must not go`, {
        hint: "Use the URL that it redirects to.",
      });
    }
    at = next;
  }
}

/** For a command that contacts no other repository. */
export function runGitSync(args: string[], { env, cwd, stdin }: GitRun): ProgramResult {
  return runProgramSync({ program: "git", args, cwd, stdin, env: gitEnvironment(env) });
}

/** Runs git and returns what it printed. `action` completes "cannot ..." if it fails. */
export async function git(action: string, args: string[], run: GitRun): Promise<string> {
  return outputOf(await runGit(args, run), action);
}

/** Fails for a contact with a server that ended with `complaint`. */
export function refuseContact(target: Target, complaint: string): never {
  if (isDiskFull(complaint)) fail(`cannot ${target.action}:\n${complaint}`);
  // Over SSH, git adds a paragraph of advice that is the same for every cause.
  failToFetch(target, causeAtRepository(complaint), complaint.replace(/\s*Please make sure you have[^]*/, ""));
}

/**
 * A key of the cache for something from the repository `url`. It names the credentials that git would fetch with, so
 * that the cache gives a render only what the render could have fetched itself.
 */
export function gitKey(url: string, env: Access["env"], ...what: string[]): string {
  return JSON.stringify(["git", url, credentialsFor(url, env), ...what]);
}

function credentialsFor(url: string, env: Access["env"]): string[] {
  if (!isTrusted(env, url)) return ["the process's own"];
  // Argo CD lets every Application of a repository read all of it. What else its credentials open depends on the
  // project too, since each project may have its own for one repository.
  const own = env.ARGOCD_APP_SOURCE_REPO_URL;
  return url === own ? ["Argo CD's", own] : ["Argo CD's", own, env.ARGOCD_APP_PROJECT_NAME ?? ""];
}

/** How many seconds one contact with a server may take. */
export function gitTimeout(env: Record<string, string>): number {
  return timeLimit(env, "git", DEFAULT_TIMEOUT_SECONDS);
}

/** `env` without Argo CD's Git credentials, for a program that a repository's files can send to any host. */
export function withoutArgoCdCredentials(env: Record<string, string>): Record<string, string> {
  if (env.ARGOCD_APP_SOURCE_REPO_URL === undefined) return env;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !ARGOCD_CREDENTIALS.test(name)));
}

/** Whether `url` is on the server of the Application's own repository. */
function isTrusted(env: Record<string, string>, url: string): boolean {
  const [ours, theirs] = [parseGitUrl(env.ARGOCD_APP_SOURCE_REPO_URL ?? ""), parseGitUrl(url)];
  return ours !== undefined && ours.scheme === theirs?.scheme && ours.host === theirs.host;
}

/** The repository's URL in the Location header of a trace of git's requests to `from`; empty if there is none. */
function redirectIn(trace: string, from: string): string {
  const location = [...trace.matchAll(/<= Recv header: location: *(\S+)/gi)].at(-1)?.[1];
  return location === undefined
    ? ""
    : URL.parse(location, `${from}/info/refs`)?.href.replace(/\/info\/refs.*/, "") ?? "";
}

/** `at` is where `url` has been redirected to. */
function gitEnvironment(env: Record<string, string>, url: string = "", at: string = url): Record<string, string> {
  const trusted = isTrusted(env, url);
  const kept = Object.entries(trusted ? env : withoutArgoCdCredentials(env))
    .filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const certificates = argoCdCertificates(env, url);

  const settings: string[][] = [];
  // A transfer that stalls must end by itself, because git's helpers outlive a git that is killed.
  if (url) settings.push(["http.lowSpeedLimit", "1"], ["http.lowSpeedTime", String(Math.ceil(gitTimeout(env)) + 1)]);
  if (at !== url) settings.push([`url.${at}.insteadOf`, url]);
  if (trusted) {
    // A redirect could take the credentials to another host.
    settings.push(["http.followRedirects", "false"]);
    const header = env.ARGOCD_GIT_AUTH_HEADER || env.ARGOCD_GIT_BEARER_AUTH_HEADER;
    if (header) settings.push(["http.extraHeader", header]);
  }
  // Settings travel in the environment, where other users cannot see them as they can arguments.
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const config = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return {
    ...Object.fromEntries([...kept, ...config]),
    GIT_CONFIG_COUNT: String(first + settings.length),
    ...certificates && { GIT_SSL_CAINFO: certificates },
    GIT_OPTIONAL_LOCKS: "0",
    // Some of git's messages are recognised by their words.
    LC_ALL: "C",
    ...NO_PROMPTS,
  };
}
