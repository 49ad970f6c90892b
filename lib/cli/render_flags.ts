import { resolve } from "node:path";
import { type Mapping, withValueAt } from "../base/data.ts";
import { LIMITS } from "../base/limits.ts";
import { decodeFile } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { fileInvocation, type Invocation } from "../project/invocation.ts";
import { createSession, DEFAULT_MAX_DEPTH, type Session } from "../project/session.ts";
import { PROFILE_VARIABLE } from "../project/variables.ts";
import type { KindFilter } from "../render/kind_filter.ts";
import { refuseLargeFile } from "../repository/store.ts";
import { type Call, type Flags, UsageError } from "./command.ts";

/** The flags of every command that renders. */
export const RENDER_FLAGS: Flags = {
  "profile": { short: "p", value: "NAME", help: "The profile of nyl.toml to use; else NYL_PROFILE, else default" },
  "set": { value: "PATH=VALUE", repeatable: true, help: "Override a value here only, such as db.port=5432" },
  "offline": { help: "Use only what is vendored or cached" },
  "no-cache": { help: "Neither read nor write the cache" },
  "kube-version": { value: "VERSION", help: "The Kubernetes version that charts see" },
  "kube-api-versions": { value: "API,...", repeatable: true, help: "The APIs that charts see" },
  "helm": { value: "PATH", help: "The helm to run, in place of the one on PATH" },
  "max-depth": { value: "N", help: `How deeply charts may hold charts (default ${DEFAULT_MAX_DEPTH})` },
};

export const KIND_FLAGS: Flags = {
  "only-kind": { value: "KIND,...", repeatable: true, help: "Keep only these kinds, each Kind or apiVersion/Kind" },
  "exclude-kind": { value: "KIND,...", repeatable: true, help: "Leave these kinds out" },
};

function commaList(call: Call, flag: string): string[] {
  return call.list(flag).flatMap((list) => list.split(",")).map((item) => item.trim()).filter((item) => item !== "");
}

export function sessionFor(call: Call): Session {
  const depth = call.text("max-depth");
  if (depth !== undefined && !/^\d+$/.test(depth)) throw new UsageError(`--max-depth takes a number, not "${depth}"`);
  return createSession({
    log: call.log,
    offline: call.has("offline"),
    noCache: call.has("no-cache"),
    set: call.list("set").reduce(withSetting, {}),
    maxDepth: depth === undefined ? undefined : Number(depth),
    helm: programFlag(call, "helm"),
    capabilities: {
      kubeVersion: call.text("kube-version"),
      apiVersions: call.has("kube-api-versions") ? commaList(call, "kube-api-versions") : undefined,
    },
  });
}

/** The absolute path of the program that a flag names. As in a shell, a name without a slash is looked for on PATH. */
export function programFlag(call: Call, flag: string): string | undefined {
  const written = call.text(flag);
  if (written === undefined) return undefined;
  const folders = written.includes("/") ? ["."] : (host.env().PATH ?? "").split(":");
  const candidates = folders.map((folder) => resolve(host.cwd(), folder, written));
  const found = candidates.find((path) => ["file", "link"].includes(host.lstat(path)?.kind ?? ""));
  if (found === undefined) throw new UsageError(`--${flag} names "${written}", which is no program`);
  return found;
}

/** Only what reads back as it was typed becomes a number or a boolean, so that `tag=1.20` stays text. */
function withSetting(values: Mapping, setting: string): Mapping {
  const [, path, text] = /^([^=.[]+(?:\.[^=.[]+)*)=(.*)$/s.exec(setting) ?? [];
  if (path === undefined) {
    throw new UsageError("--set takes PATH=VALUE, such as db.port=5432; a path cannot lead into a list");
  }
  const isNumber = Number.isFinite(Number(text)) && String(Number(text)) === text;
  return withValueAt(values, path.split("."), isNumber ? Number(text) : text === "true" || (text !== "false" && text));
}

/** The request to render a file, by default the command's first operand, where `-` is standard input. */
export function invocationFor(call: Call, session: Session, file: string = call.operands[0]): Invocation {
  const invocation = file === "-"
    ? { ...fileInvocation(session, STDIN), text: readStdin() }
    : fileInvocation(session, file);
  return withProfileFlag(call, invocation);
}

export function withProfileFlag(call: Call, invocation: Invocation): Invocation {
  const profile = call.text("profile");
  return profile ? { ...invocation, pluginEnv: { ...invocation.pluginEnv, [PROFILE_VARIABLE]: profile } } : invocation;
}

export function kindFilterFor(call: Call): KindFilter | undefined {
  const [flag, other] = Object.keys(KIND_FLAGS).filter((name) => call.has(name));
  if (other) throw new UsageError(`--${flag} and --${other} cannot be combined`);
  return flag === undefined ? undefined : { keep: flag === "only-kind", kinds: commaList(call, flag) };
}

const STDIN = "<stdin>";

function readStdin(): string {
  // Pages that are never written cost nothing.
  const buffer = new Uint8Array(LIMITS.fileBytes + 1);
  let total = 0;
  for (let count; (count = host.readStdin(buffer.subarray(total))) > 0;) {
    total += count;
    if (total > LIMITS.fileBytes) refuseLargeFile(STDIN);
  }
  return decodeFile(buffer.subarray(0, total), STDIN);
}
