import { listAt, textAt } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import type { Log } from "../base/log.ts";
import { outputOf, runProgram } from "../base/program.ts";
import { decodeOutput } from "../base/text.ts";
import type { ProgramResult } from "../host/mod.ts";
import { emitJson } from "../manifest/emit.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Access } from "../repository/access.ts";

/** One cluster. Every call names its context, so switching the current one midway changes nothing. */
export interface Kubectl {
  /** The context's default namespace. */
  namespace: string;
  log: Log;
  /** `input` goes to standard input as JSON. */
  run(args: string[], input?: readonly unknown[]): Promise<ProgramResult>;
}

/** Chooses `wanted` or else the current context, and says which cluster that is. */
export async function connect({ env, log }: Access, wanted: string | undefined): Promise<Kubectl> {
  const runIn = (context: string | undefined): Kubectl["run"] => (args, input) => {
    log.debug("kubectl", args.join(" "));
    return runProgram({
      program: "kubectl",
      args: [...context === undefined ? [] : [`--context=${context}`], ...args, ...input ? ["--filename=-"] : []],
      // These processes are short-lived, and collecting less often saves a fifth of their work.
      env: { GOGC: "400", ...env },
      stdin: input?.map((item) => emitJson(item)).join("\n"),
    });
  };

  const view = await runIn(wanted)(["config", "view", "--minify", "--output=json"]);
  if (complaintOf(view).includes("current-context must exist")) {
    if (!env.KUBERNETES_SERVICE_HOST) fail("kubectl has no current context", { hint: "Choose one with --context." });
    log.info("Cluster: the one that this pod runs in");
    const run = runIn(undefined);
    return { namespace: await namespaceInPod(run), log, run };
  }
  const config = parseJson(outputOf(view, "read the kubeconfig"));
  const [[context], [cluster]] = [listAt(config, ["contexts"]), listAt(config, ["clusters"])];
  const name = textAt(context, ["name"]);
  log.info(`Cluster: ${name} (${textAt(cluster, ["cluster", "server"])})`);
  return { namespace: textAt(context, ["context", "namespace"]) || "default", log, run: runIn(name) };
}

/** No kubeconfig names it: kubectl takes it from the pod, and shows it on an object that has none. */
async function namespaceInPod(run: Kubectl["run"]): Promise<string> {
  const probe = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "probe" } };
  const result = await run(["create", "--dry-run=client", "--validate=false", "--output=json"], [probe]);
  return textAt(objectsOf(result, "reach the cluster")[0], ["metadata", "namespace"])!;
}

export function complaintOf(result: ProgramResult): string {
  return decodeOutput(result.stderr).trim();
}

/** The objects that a call with `--output=json` printed, whether none, one or a list. */
export function objectsOf(result: ProgramResult, action: string): KubeObject[] {
  const text = outputOf(result, action);
  if (text.trim() === "") return [];
  const printed = parseJson(text) as KubeObject;
  return printed.kind === "List" ? listAt(printed, ["items"]) as KubeObject[] : [printed];
}

/** Keeps large integers exact. A reviver is slow, and they are rare. */
export function parseJson(text: string): unknown {
  if (!/\s-?\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(
    text,
    (_key, value, { source = "" }: { source?: string } = {}) =>
      /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value,
  );
}

const PATIENCE_SECONDS = 60;

/** Asks what is still `pending` until nothing is. `state` is what those are to become, such as "served". */
export async function waitUntil(log: Log, state: string, pending: () => Promise<string[]>): Promise<void> {
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  for (let pause = 50;; pause = Math.min(pause * 2, 2000)) {
    const names = (await pending()).join(", ");
    if (names === "") return;
    if (Date.now() > deadline) {
      fail(`not ${state} after ${PATIENCE_SECONDS} s: ${names}`, {
        hint: "See why with kubectl describe, then apply again.",
      });
    }
    log.progress(`Waiting until ${state}: ${names}`);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
