import { outputOf, runProgram } from "../../base/program.ts";
import type { CommandResult } from "../../host/mod.ts";
import { secondsIn } from "../access.ts";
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

/** Set while a Git hook runs, these would point our commands at the hook's repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;
/** What Argo CD provides for the Application's own repository. Its askpass answers whichever host asks. */
const ARGOCD_CREDENTIALS = /^(GIT_ASKPASS|GIT_SSH_COMMAND|GIT_SSL_(CERT|KEY|NO_VERIFY)|ARGOCD_(GIT|ASK_PASS)_.*)$/;

export function runGit(args: string[], { env, cwd, url, stdin }: GitRun): Promise<CommandResult> {
  const run = { program: "git", args, cwd, stdin, env: gitEnvironment(env, url) };
  if (url === undefined) return runProgram(run);
  const timeoutHint = `Check that ${url} can be reached, or allow more seconds with NYL_GIT_TIMEOUT.`;
  return runProgram({ ...run, timeoutSeconds: timeoutOf(env), timeoutHint });
}

/** Runs git and returns what it printed. `action` completes "cannot ..." if it fails. */
export async function git(action: string, args: string[], run: GitRun): Promise<string> {
  return outputOf(await runGit(args, run), action);
}

function timeoutOf(env: Record<string, string>): number {
  return secondsIn(env, "NYL_GIT_TIMEOUT", DEFAULT_TIMEOUT_SECONDS);
}

/** `env` without Argo CD's Git credentials, for a program that a repository's files can send to any host. */
export function withoutArgoCdCredentials(env: Record<string, string>): Record<string, string> {
  if (env.ARGOCD_APP_SOURCE_REPO_URL === undefined) return env;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !ARGOCD_CREDENTIALS.test(name)));
}

function gitEnvironment(env: Record<string, string>, url: string | undefined): Record<string, string> {
  const [ours, theirs] = [parseGitUrl(env.ARGOCD_APP_SOURCE_REPO_URL ?? ""), parseGitUrl(url ?? "")];
  const trusted = ours !== undefined && ours.scheme === theirs?.scheme && ours.host === theirs.host;
  const kept = Object.entries(trusted ? env : withoutArgoCdCredentials(env))
    .filter(([name]) => !REPOSITORY_VARIABLES.test(name));

  const settings: string[][] = [];
  // A transfer that stalls must end by itself, because git's helpers outlive a git that is killed.
  if (url) settings.push(["http.lowSpeedLimit", "1"], ["http.lowSpeedTime", String(Math.ceil(timeoutOf(env)) + 1)]);
  if (trusted) {
    // A redirect would take the credentials to another host.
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
    GIT_OPTIONAL_LOCKS: "0",
    ...NO_PROMPTS,
  };
}
