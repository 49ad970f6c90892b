import { host } from "../host/mod.ts";
import { once } from "./data.ts";

const leftovers = new Set<string>();

/** The longest that computing goes on before signals get a turn. */
const SIGNAL_TURN_MS = 100;
/** Until nyl handles signals itself, the system ends the process at once, and no turn is ever due. */
let nextSignalTurn = Infinity;

/** Aborted when the process is told to stop, so that the programs it started stop with it. */
export const stopping: () => AbortSignal = once(() => {
  const controller = new AbortController();
  for (const [signal, status] of [["SIGHUP", 129], ["SIGINT", 130], ["SIGTERM", 143]] as const) {
    host.onSignal(signal, () => {
      controller.abort();
      exit(status);
    });
  }
  nextSignalTurn = performance.now() + SIGNAL_TURN_MS;
  return controller.signal;
});

/**
 * A signal's handler runs only when the event loop does, and awaiting a settled promise does not let it. So a long loop
 * awaits this in each round. It waits only now and then, unless `now` is set.
 */
export function heedSignals(now: boolean = false): Promise<void> | undefined {
  if (nextSignalTurn === Infinity || (!now && performance.now() < nextSignalTurn)) return undefined;
  nextSignalTurn = performance.now() + SIGNAL_TURN_MS;
  return new Promise((resolve) => setTimeout(resolve, 1));
}

/** A private folder in `parent` that is removed when the process ends, unless it was renamed. */
export function temporaryDir(parent: string, prefix: string): string {
  stopping();
  const dir = host.makeTempDir(parent, prefix);
  leftovers.add(dir);
  return dir;
}

/** As `temporaryDir`, among the user's own files. Its name tells `removeAbandoned` which process it belongs to. */
export function draftDir(parent: string, prefix: string): string {
  return temporaryDir(parent, `${prefix}${host.pid()}-`);
}

/** Removes the drafts with a prefix that killed runs left. Call it before this process makes its own. */
export function removeAbandoned(parent: string, prefix: string): void {
  for (const { name, kind } of host.lstat(`${parent}/.`) ? host.readDir(parent) : []) {
    if (kind !== "dir" || !name.startsWith(prefix)) continue;
    // In a container, every run may have the same process id.
    const owner = Number(/^\d+(?=-)/.exec(name.slice(prefix.length)) ?? host.pid());
    if (owner !== host.pid() && host.isRunning(owner)) continue;
    try {
      host.remove(`${parent}/${name}`);
    } catch {
      // It is another user's, or another run is removing it too.
    }
  }
}

/** The system's place for temporary files. */
export function temporaryRoot(): string {
  return host.env().TMPDIR || "/tmp";
}

const SCRATCH_PREFIX = "nyl-scratch-";

/** A scratch folder may hold decrypted secrets, which must not outlast a run that was killed. */
const removeAbandonedScratch = once((): void => removeAbandoned(temporaryRoot(), SCRATCH_PREFIX));

/** A private folder among the temporary files. */
export function scratchDir(): string {
  removeAbandonedScratch();
  return draftDir(temporaryRoot(), SCRATCH_PREFIX);
}

export function exit(status: number): never {
  try {
    for (const dir of leftovers) host.remove(dir);
  } finally {
    host.exit(status);
  }
}
