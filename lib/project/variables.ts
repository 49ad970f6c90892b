import { isSetting } from "../argocd/plugin.ts";
import { cached, compareText, isMapping, type Mapping, merge, own } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import type { Session } from "./session.ts";

export const PROFILE_VARIABLE = "NYL_PROFILE";

export interface Variables {
  /** The Application's own, which the Applications that it generates inherit. */
  inherited: Record<string, string>;
  /** What templates see as `env`: the process's, overridden by the Application's. */
  env: Record<string, string>;
  /** Undefined if nobody chose one. */
  profile?: string;
}

/** A CI job has hundreds of variables, which are searched once and not for each release. */
const ofProcess = new WeakMap<Session["env"], Record<string, string>>();

export function variablesOf(session: Session, pluginEnv: Record<string, string>): Variables {
  const inherited = templateVariables(pluginEnv);
  const env = { ...cached(ofProcess, session.env, () => templateVariables(session.env)), ...inherited };
  return { inherited, env, profile: inherited[PROFILE_VARIABLE] || session.env[PROFILE_VARIABLE] || undefined };
}

function templateVariables(all: Record<string, string>): Record<string, string> {
  const names = Object.keys(all).filter((name) => name.startsWith("NYL_") && !isSetting(name)).sort(compareText);
  return Object.fromEntries(names.map((name) => [name, all[name]]));
}

/** `values` with those from `--set` laid over them. */
export function withSettings(values: Mapping, settings: Mapping): Mapping {
  refuseIntoList(values, settings, []);
  return merge(values, settings);
}

/** `hosts.0=a` would replace the list by a mapping. */
function refuseIntoList(value: unknown, setting: unknown, path: string[]): void {
  if (!isMapping(setting)) return;
  if (Array.isArray(value)) fail(`--set cannot lead into the list ${path.join(".")}`, { hint: "Use a profile." });
  for (const [key, inner] of Object.entries(setting)) refuseIntoList(own(value, key), inner, [...path, key]);
}

/** Reads `NAME=value` lines. A value may be quoted, and nothing in it is expanded. */
export function parseEnvFile(text: string, file: string): Record<string, string> {
  const variables: Record<string, string> = {};
  text.split("\n").forEach((written, index) => {
    if (/^\s*(#|$)/.test(written)) return;
    const place = { file, line: index + 1 };
    const [, name, rest] = /^\s*(?:export\s+)?(\w+)\s*=\s*(.*?)\s*$/.exec(written) ??
      fail("expected NAME=value", place);
    if (!name.startsWith("NYL_") || isSetting(name)) {
      fail(`${name} would not reach any template`, { ...place, hint: "A cluster's variables are named NYL_*." });
    }
    const quoted = /^(["'])(.*?)\1\s*(?:#.*)?$/.exec(rest);
    if (!quoted && /^["']/.test(rest)) fail(`the quote in the value of ${name} is not closed`, place);
    variables[name] = quoted ? quoted[2] : rest.replace(/\s+#.*/, "");
  });
  return variables;
}
