// Times the built binary beside its peers, and prints a Markdown table. docs/performance.md has the method.
//
//   deno task bench [GROUP...]                the groups below, or all of them
//   deno task bench argocd|cluster [flags]    against a real Argo CD or API server
//
// NYL_BIN names a binary to time in place of a fresh build.

import type { Case, Group } from "./bench/case.ts";
import { charts } from "./bench/charts.ts";
import { environments } from "./bench/environments.ts";
import { cores, memory, previews } from "./bench/fleet.ts";
import { generate } from "./bench/generate.ts";
import { runOnce, timeSideBySide, type Timing } from "./bench/measure.ts";
import { growth, plans } from "./bench/plans.ts";
import { release } from "./bench/release.ts";
import { roots } from "./bench/roots.ts";
import { projectRoot } from "./build/target.ts";
import { nylBinary } from "./e2e.ts";
import { installTools } from "./tools.ts";

const GROUPS: Record<string, Group> = {
  generate,
  release,
  charts,
  previews,
  plans,
  growth,
  environments,
  roots,
  cores,
  memory,
};

function formatTiming({ medianMs, peakBytes }: Timing): string {
  const time = medianMs >= 1000
    ? `${(medianMs / 1000).toFixed(2)} s`
    : `${medianMs.toFixed(medianMs < 100 ? 1 : 0)} ms`;
  return `${time}, ${(peakBytes / 1e6).toFixed(0)} MB`;
}

function formatRatio(ratio: number): string {
  const times = (it: number): string => `${Number(it.toPrecision(3))}x`;
  return ratio >= 1 ? `${times(ratio)} as fast` : `${times(1 / ratio)} as long`;
}

function formatRow({ work, peer, maxMegabytes }: Case, ours: Timing, theirs: Timing | undefined): string {
  const ratio = theirs && theirs.medianMs / ours.medianMs;
  const verdict = (target: string, met: boolean): string => `${target}: ${met ? "met" : "**missed**"}`;
  const targets = [
    ...ratio && peer?.target ? [verdict(formatRatio(peer.target), ratio >= peer.target)] : [],
    ...maxMegabytes ? [verdict(`under ${maxMegabytes} MB`, ours.peakBytes < maxMegabytes * 1e6)] : [],
  ];
  const cells = [work, formatTiming(ours), peer?.name, theirs && formatTiming(theirs), ratio && formatRatio(ratio)];
  return `| ${[...cells, targets.join("; ")].join(" | ")} |`;
}

async function measure(it: Case): Promise<string> {
  const first = [await runOnce(it.nyl), ...it.peer ? [await runOnce(it.peer)] : []];
  it.check(first[0].output, first[1]?.output);
  const [ours, theirs] = await timeSideBySide(first);
  return formatRow(it, ours, theirs);
}

const [first, ...rest] = Deno.args;
if (first === "argocd" || first === "cluster") {
  const args = ["run", "-A", `${projectRoot}/scripts/bench/${first}.ts`, ...rest];
  Deno.exit((await new Deno.Command(Deno.execPath(), { args }).spawn().status).code);
}
if (!Deno.args.every((name) => Object.hasOwn(GROUPS, name))) {
  console.error(`Usage: deno task bench [${Object.keys(GROUPS).join("|")}]... or deno task bench argocd|cluster`);
  Deno.exit(2);
}

await installTools();
const binary = await nylBinary();
console.log("| Work | nyl | Peer | Peer's time | nyl is, or takes | Target |\n|---|---:|---|---:|---:|---|");
for (const name of Deno.args.length > 0 ? Deno.args : Object.keys(GROUPS)) {
  const dir = await Deno.makeTempDir({ prefix: "nyl-bench-" });
  try {
    for await (const it of GROUPS[name](dir, binary)) console.log(await measure(it));
  } finally {
    await Deno.remove(dir, { recursive: true });
  }
}
