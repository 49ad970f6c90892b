import { failIfAny } from "../base/fault.ts";
import { outputOf, runProgram } from "../base/program.ts";
import { applyTarget, type ObjectResult } from "../cluster/apply.ts";
import type { PruneOptions } from "../cluster/prune.ts";
import { host } from "../host/mod.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { CLUSTER_FLAGS, targetFor } from "./cluster_flags.ts";
import { type Call, type Command, UsageError } from "./command.ts";
import { print } from "./output.ts";
import { kindFilterFor, RENDER_FLAGS } from "./render_flags.ts";

export const command: Command = {
  summary: "Apply a file to a cluster, and prune what its release no longer has",
  operands: "FILE",
  description: "Uses server-side apply, through kubectl. Nothing is deleted without --prune.\n" +
    "A run that was stopped or refused halfway is finished by the next one.",
  flags: {
    "dry-run": { help: "Say what would happen, and change nothing" },
    "prune": { help: "Delete the release's objects that it no longer renders" },
    "yes": { short: "y", help: "Prune Namespaces, CRDs, volumes and cascading Applications without asking" },
    "allow-empty": { help: "Prune even if the release renders nothing at all" },
    ...CLUSTER_FLAGS,
    ...RENDER_FLAGS,
  },
  examples: [
    "nyl apply bootstrap/root.yaml --context staging",
    "nyl apply apps/web/release.yaml -p production --prune --dry-run",
  ],
  async run(call) {
    const [dryRun, prunes] = [call.has("dry-run"), call.has("prune")];
    if (prunes && kindFilterFor(call)) throw new UsageError("--prune cannot be combined with a kind filter");
    if (call.has("allow-empty") && !prunes) throw new UsageError("--allow-empty needs --prune");
    const target = await targetFor(call);
    if (prunes && !target.parent) call.log.info("The file has no NylRelease, so nothing is pruned");

    const results: ObjectResult[] = [];
    await applyTarget(target, {
      dryRun,
      prune: prunes ? { allowEmpty: call.has("allow-empty"), confirm: (risks) => confirm(call, risks) } : undefined,
      report(result) {
        results.push(result);
        call.log.progress("");
        if (result.fate !== "unchanged") print(`${call.log.redact(formatResult(result))}\n`);
      },
    });
    print(`${dryRun ? "Dry run: " : ""}${formatTotals(results)}\n`);
    failIfAny(
      results.filter(({ fate }) => fate === "blocked").map(({ identity, reason }) => (
        { message: `cannot prune ${formatIdentity(identity)}: ${reason}` }
      )),
    );
  },
};

function formatResult({ fate, identity, reason }: ObjectResult): string {
  const note = fate === "stale" ? " (no longer rendered; see --prune)" : reason ? ` (${reason})` : "";
  return `${fate.padEnd(8)}${formatIdentity(identity)}${note}`;
}

function formatTotals(results: ObjectResult[]): string {
  const counts = Map.groupBy(results, ({ fate }) => fate);
  const occasional = (["pruned", "stale", "kept", "blocked"] as const).filter((fate) => counts.has(fate));
  const fates = ["added", "changed", "unchanged", ...occasional] as const;
  return `${fates.map((fate) => `${counts.get(fate)?.length ?? 0} ${fate}`).join(", ")}.`;
}

/** A dry run asks nothing, and takes it that whoever could be asked would agree. */
async function confirm(call: Call, risks: Parameters<PruneOptions["confirm"]>[0]): Promise<boolean> {
  if (call.has("yes")) return true;
  if (!host.isTerminal("stdin") || !host.isTerminal("stderr")) return false;
  const lines = risks.map(({ object, risk }) => `  ${formatIdentity(object.identity)}: ${risk}`);
  call.log.info(["These need a confirmation:", ...lines].join("\n"));
  if (call.has("dry-run")) return true;
  host.write("stderr", "Delete them? [y/N] ");
  // A read of our own would block, and the handler for Ctrl-C could not run until it returned.
  const answer = await runProgram({ program: "head", args: ["-n", "1", "/dev/tty"], env: host.env() });
  return /^y(es)?$/i.test(outputOf(answer, "read the answer").trim());
}
