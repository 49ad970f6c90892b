// Times nyl apply and nyl diff beside kubectl's, on a real API server, and prints a Markdown table.
//
//   deno run -A scripts/bench/cluster.ts [--objects 500] [--rounds 5]
//
// Each round gives each tool a new namespace, and the tools take turns to go first. Figures are medians.

import assert from "node:assert/strict";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { dump } from "js-yaml";
import { type Cluster, startCluster } from "../../tests/e2e/support/cluster.ts";
import { requireTool } from "../../tests/support/tools.ts";
import { nylBinary, runIsolated } from "../e2e.ts";
import { installTools } from "../tools.ts";
import { median } from "./measure.ts";

type Tool = "kubectl" | "nyl";

/** In the order in which they run. Between versions, one object in ten changes. */
const STEPS = [
  { label: "Apply, all new", verb: "apply", version: 1 },
  { label: "Apply, nothing changed", verb: "apply", version: 1 },
  { label: "Diff, nothing changed", verb: "diff", version: 1 },
  { label: "Diff, a tenth changed", verb: "diff", version: 2 },
  { label: "Apply, a tenth changed", verb: "apply", version: 2 },
] as const;

const { values: flags } = parseArgs({
  args: Deno.args,
  options: {
    objects: { type: "string", default: "500" },
    rounds: { type: "string", default: "5" },
    isolated: { type: "boolean" },
  },
});
const [size, rounds] = [Number(flags.objects), Number(flags.rounds)];
assert.ok(size > 0 && size % 10 === 0 && rounds >= 1, "--objects takes a multiple of 10, and --rounds a number");

function objectAt(index: number, namespace: string, version: number): unknown {
  const name = `app-${index}`;
  const metadata = { name, namespace, labels: { app: name, version: `v${index % 10 === 0 ? version : 1}` } };
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: "main", image: "app:1" }] } };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: { app: name } }, template },
    },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: { app: name }, ports: [{ port: 80 }] } },
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { settings: "key = value\n".repeat(20) } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
  ][index % 4];
}

/** Runs one step, checks what it did, and returns its time in milliseconds. */
async function time(cluster: Cluster, tool: Tool, namespace: string, step: typeof STEPS[number]): Promise<number> {
  const { verb, version } = step;
  const { dir } = cluster.processes;
  const metadata = { name: "bench", namespace };
  const release = { apiVersion: "nyl.niklasrosenstein.github.com/v1", kind: "NylRelease", metadata };
  const objects = Array.from({ length: size }, (_, index) => objectAt(index, namespace, version));
  const documents = tool === "nyl" ? [release, ...objects] : objects;
  await Deno.writeTextFile(join(dir, "bench.yaml"), documents.map((it) => dump(it)).join("---\n"));

  const program = tool === "nyl" ? await nylBinary() : requireTool("kubectl");
  const args = tool === "nyl" ? [verb, "bench.yaml"] : [verb, "--server-side", "-f", "bench.yaml"];
  const start = performance.now();
  const { code, stdout, stderr } = await new Deno.Command(program, { args, cwd: dir, env: cluster.env }).output();
  const elapsed = performance.now() - start;

  const changed = version === 2 ? size / 10 : 0;
  assert.equal(code, Number(tool === "kubectl" && verb === "diff" && changed > 0), new TextDecoder().decode(stderr));
  if (verb === "diff") {
    // nyl shows changes that are alike only once, and counts them all at the end.
    const output = new TextDecoder().decode(stdout);
    const shown = tool === "nyl" ? /(\d+) to change/.exec(output)?.[1] : output.match(/\+ +version: v2/g)?.length;
    assert.equal(Number(shown ?? 0), changed);
  } else {
    const kinds = "deployments,services,configmaps,serviceaccounts";
    const versions = "--output=jsonpath={.items[*].metadata.labels.version}";
    const stored = (await cluster.kubectl(["get", kinds, "-n", namespace, "-l", "app", versions])).split(" ");
    assert.deepEqual([stored.length, stored.filter((it) => it === "v2").length], [size, changed]);
  }
  return elapsed;
}

async function measure(cluster: Cluster): Promise<Record<Tool, number[]>[]> {
  const times = STEPS.map((): Record<Tool, number[]> => ({ kubectl: [], nyl: [] }));
  for (let round = 0; round < rounds; round++) {
    console.error(`Round ${round + 1} of ${rounds}`);
    const tools: Tool[] = round % 2 === 0 ? ["kubectl", "nyl"] : ["nyl", "kubectl"];
    for (const tool of tools) await cluster.kubectl(["create", "namespace", `${tool}-${round}`]);
    for (const [index, step] of STEPS.entries()) {
      for (const tool of tools) times[index][tool].push(await time(cluster, tool, `${tool}-${round}`, step));
    }
  }
  return times;
}

if (!flags.isolated) {
  await installTools();
  const command = [Deno.execPath(), "run", "-A", import.meta.filename!, "--isolated", ...Deno.args];
  Deno.exit(await runIsolated(command, { NYL_BIN: await nylBinary() }));
}

await using cluster = await startCluster();
const rows = (await measure(cluster)).map((times, index) => {
  const [kubectl, nyl] = [times.kubectl, times.nyl].map(median);
  return `| ${STEPS[index].label} | ${kubectl.toFixed(0)} ms | ${nyl.toFixed(0)} ms | ${(nyl / kubectl).toFixed(2)}x |`;
});
console.log(
  [`| ${size} objects | kubectl --server-side | nyl | Time vs. kubectl |`, "|---|---:|---:|---:|", ...rows].join("\n"),
);
