import { host } from "../host/mod.ts";
import { once } from "./data.ts";

const leftovers = new Set<string>();

/** Aborted when the process is told to stop, so that the programs it started stop with it. */
export const stopping: () => AbortSignal = once(() => {
  const controller = new AbortController();
  for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
    host.onSignal(signal, () => {
      controller.abort();
      exit(status);
    });
  }
  return controller.signal;
});

/** A private folder in `parent` that is removed when the process ends, unless it was renamed. */
export function temporaryDir(parent: string, prefix: string): string {
  stopping();
  const dir = host.makeTempDir(parent, prefix);
  leftovers.add(dir);
  return dir;
}

/** A private folder in the system's place for temporary files. */
export function scratchDir(): string {
  return temporaryDir(host.env().TMPDIR || "/tmp", "nyl-");
}

export function exit(status: number): never {
  try {
    for (const dir of leftovers) host.remove(dir);
  } finally {
    host.exit(status);
  }
}
