// Times the built binary beside its peers, and prints a Markdown table.
//
//   deno task bench [GROUP...]    the groups below, or all of them
//   deno task bench argocd|cluster [flags]    against a real Argo CD or API server
//
// NYL_BIN names a binary to time in place of a fresh build.

import type { Case, Group, Peer } from "./bench/case.ts";
import { fleet } from "./bench/fleet.ts";
import { generate, gitCache, shapes } from "./bench/generate.ts";
import { runOnce, timeSideBySide, type Timing } from "./bench/measure.ts";
import { charts, manifests, plugin } from "./bench/releases.ts";
import { projectRoot } from "./build/target.ts";
import { nylBinary } from "./e2e.ts";
import { installTools } from "./tools.ts";

/** The first rows again, from the source. Nobody is promised a speed there, so there are no targets. */
async function* source(dir: string): AsyncIterable<Case> {
  const denoRun = [Deno.execPath(), "run", "-A", `${projectRoot}/main.ts`];
  for (const group of [generate, plugin]) {
    for await (const { work, nyl, peers: [peer] } of group(`${dir}/${group.name}`, denoRun)) {
      if (!work.startsWith("The same")) {
        yield { work: `\`deno run\`: ${work}`, nyl, peers: [{ ...peer, target: undefined }] };
      }
    }
  }
}

const GROUPS: Record<string, Group> = { generate, plugin, manifests, charts, fleet, shapes, git: gitCache, source };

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

function formatRow({ work, maxMegabytes }: Case, ours: Timing, peer: Peer, theirs: Timing): string {
  const ratio = theirs.medianMs / ours.medianMs;
  const verdict = (target: string, met: boolean): string => `${target}: ${met ? "met" : "**missed**"}`;
  const targets = [
    ...peer.target ? [verdict(formatRatio(peer.target), ratio >= peer.target)] : [],
    ...maxMegabytes ? [verdict(`${maxMegabytes} MB`, ours.peakBytes < maxMegabytes * 1e6)] : [],
  ];
  return `| ${
    [work, formatTiming(ours), peer.name, formatTiming(theirs), formatRatio(ratio), targets.join("; ")].join(" | ")
  } |`;
}

async function measure(it: Case): Promise<string[]> {
  const first: [output: string, ms: number][] = [];
  for (const run of [it.nyl, ...it.peers]) first.push(await runOnce(run));
  it.check?.(first[0][0]);
  it.peers.forEach((peer, index) => peer.agrees?.(first[0][0], first[index + 1][0]));
  const [ours, ...theirs] = await timeSideBySide([it.nyl, ...it.peers], first.map(([, ms]) => ms));
  return it.peers.map((peer, index) =>
    formatRow(index === 0 ? it : { ...it, work: "", maxMegabytes: 0 }, ours, peer, theirs[index])
  );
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
    for await (const it of GROUPS[name](dir, [binary])) console.log((await measure(it)).join("\n"));
  } finally {
    await Deno.remove(dir, { recursive: true });
  }
}
