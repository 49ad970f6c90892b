import { basename, resolve } from "node:path";
import { codeOf, fail, faultsOf } from "../base/fault.ts";
import { decodeFile } from "../base/text.ts";
import { createPreview, type Preview } from "../fleet/preview.ts";
import type { Root } from "../fleet/walk.ts";
import { host } from "../host/mod.ts";
import type { SessionOptions } from "../project/session.ts";
import { parseEnvFile } from "../project/variables.ts";
import { type Call, type Flags, UsageError } from "./command.ts";
import { printFaults } from "./output.ts";
import { invocationFor, RENDER_FLAGS, sessionFor } from "./render_flags.ts";

/** The flags of every command that follows a root file to its Applications. */
export const FLEET_FLAGS: Flags = {
  "env-file": { value: "FILE", repeatable: true, help: "A cluster's NYL_* variables; runs once for each file" },
  "as-revision": { value: "BRANCH", repeatable: true, help: "Read sources on this branch from the working tree too" },
  ...RENDER_FLAGS,
};

export const WATCH_FLAG: Flags = { watch: { help: "Keep running, and redo what each change affects" } };

/** One run of a fleet command. */
export interface Cluster {
  /** Undefined without `--env-file`. */
  name?: string;
  root: Root;
}

export interface FleetCall {
  preview: Preview;
  /** Reads the variables afresh. */
  clusters(): Cluster[];
}

export function fleetCall(call: Call, options: Partial<SessionOptions> = {}): FleetCall {
  const session = sessionFor(call, { decrypt: false, revisits: call.has("watch") || call.has("base"), ...options });
  const root = invocationFor(call, session);
  const files = call.list("env-file");
  const names = files.map((file) => basename(file).replace(/^\.env\.|\.env$/, "").replace(/^\.+/, "") || "env");
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new UsageError(`two --env-file files name the cluster "${twice}"`);
  return {
    preview: createPreview(session, root.tree, call.list("as-revision")),
    clusters: () =>
      files.length === 0 ? [{ root }] : files.map((file, index) => {
        const variables = parseEnvFile(readText(resolve(session.cwd, file), file), file);
        return { name: names[index], root: { ...root, pluginEnv: { ...variables, ...root.pluginEnv } } };
      }),
  };
}

function readText(path: string, file: string): string {
  try {
    return decodeFile(host.readFile(path), file);
  } catch (error) {
    throw codeOf(error) ? fail(`cannot be read (${codeOf(error)})`, { file }) : error;
  }
}

/** Runs a command on the working tree, and with `--watch` again after each change, whatever became of the last run. */
export async function runOnPreviews(
  call: Call,
  first: Preview,
  run: (preview: Preview) => Promise<number | void>,
  output?: string,
): Promise<number | void> {
  const noting = async (preview: Preview): Promise<number | void> => {
    try {
      return await run(preview);
    } finally {
      for (const [source, place] of preview.elsewhere) {
        call.log.info(`nyl: ${source} was read from ${place}, not from the working tree`);
      }
    }
  };
  if (!call.has("watch")) return noting(first);

  const { watchPreviews } = await import("../fleet/watch.ts");
  for await (const preview of watchPreviews(first, output)) {
    const kept = new Set(preview.units.values());
    await noting(preview).catch((error) => printFaults(faultsOf(error), call.log));
    const redone = [...preview.units.values()].filter((unit) => !kept.has(unit)).length;
    call.log.info(`nyl: rendered the root and ${redone} more; watching for changes`);
  }
}
