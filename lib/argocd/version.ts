import { basename } from "node:path";
import { fail, type Fault } from "../base/fault.ts";
import { runProgram } from "../base/program.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import type { Access } from "../repository/access.ts";
import { oncePerRun } from "../repository/transfer.ts";
import { PATH_ANNOTATION } from "./path_annotation.ts";
import { PLUGIN_ENV } from "./plugin.ts";

const VERSION_VARIABLE = "NYL_ARGOCD_VERSION";
const VERSION = /\bv?(\d+)\.(\d+)(\.\d+)?/;
const ASK_SECONDS = 10;

/**
 * Why Argo CD cannot be relied on to watch the watch-only entries of a path annotation; undefined if it can. Up to 3.3
 * it ignores them without a word. Outside the sidecar, a newer one is assumed unless NYL_ARGOCD_VERSION says otherwise.
 */
export async function watchOnlyObstacle(access: Access, inSidecar: boolean): Promise<string | undefined> {
  const stated = access.env[VERSION_VARIABLE]?.trim();
  if (!stated && !inSidecar) return undefined;
  const version = VERSION.exec(stated || await oncePerRun(access, "argocd version", () => askCmpServer(access)));
  if (!version && stated) fail(`${VERSION_VARIABLE} must be a version such as 3.4.5, not "${stated}"`);
  if (!version) return `nyl cannot tell which Argo CD it serves (set ${VERSION_VARIABLE} in the sidecar)`;
  const [major, minor] = [Number(version[1]), Number(version[2])];
  return major > 3 || (major === 3 && minor >= 4) ? undefined : `this is Argo CD ${version[0]}`;
}

/** For an Application that has watch-only entries in spite of an obstacle. */
export function watchOnlyFault(obstacle: string): Fault {
  return {
    message: `this Application has watch-only entries, which only Argo CD 3.4 and later watch, but ${obstacle}`,
    hint: "Hard-refresh and sync its parent, which will then write entries that every version watches. For a root " +
      `Application, remove the annotation ${PATH_ANNOTATION} and the variable ${PLUGIN_ENV.inputs}.`,
  };
}

/**
 * What the argocd-cmp-server that started this process says its version is, or nothing. The repo-server's init
 * container puts that program in place, so its version is the repo-server's. The image's own `argocd` may differ.
 */
async function askCmpServer(access: Access): Promise<string> {
  const { cache, env } = access;
  const program = argoCdAbove("self");
  const file = program && host.lstat(program);
  if (!file) return "";
  // Asking takes 0.2 s and much memory, so it is done once for each executable.
  const note = `argocd version\0${program}\0${file.size}\0${file.modifiedMs}`;
  return cache.readNote(note) || (await import("../repository/lock.ts")).inTurn(cache, note, ASK_SECONDS, async () => {
    const known = cache.readNote(note);
    if (known) return known;
    const args = ["version", "--client", "--short"];
    const { stdout } = await runProgram({
      program,
      args,
      env: { HOME: env.HOME ?? "/", ARGOCD_BINARY_NAME: "argocd" },
    });
    cache.writeNote(note, decodeOutput(stdout));
    return decodeOutput(stdout);
  });
}

/** The executable of the nearest ancestor of a process that is Argo CD. A shell may stand between the two. */
function argoCdAbove(pid: string): string | undefined {
  try {
    const parent = /^PPid:\s*(\d+)/m.exec(decodeOutput(host.readFile(`/proc/${pid}/status`)))![1];
    const program = host.readLink(`/proc/${parent}/exe`);
    return basename(program).startsWith("argocd") ? program : argoCdAbove(parent);
  } catch {
    // The top has been reached, or a process of another user.
    return undefined;
  }
}
