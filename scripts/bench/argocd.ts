// Measures how long a real Argo CD takes over each Application of a monorepo, and prints a Markdown table.
//
//   deno run -A scripts/bench/argocd.ts [--apps 100] [--files 3000,30000] [--slow-apps 8] [--rounds 3]
//
// Each row of each round renders a new commit. The rows that are sent the whole repository use only --slow-apps
// Applications. A time is the median of --rounds runs.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { nylBinary, runIsolated } from "../e2e.ts";
import { installTools } from "../tools.ts";
import { type Case, casesFor } from "./argocd_cases.ts";
import { type Bench, bytesFor, timeEach, withArgoCd } from "./argocd_measure.ts";
import { addCommit, createRepository, type Repository } from "./argocd_repository.ts";
import { median } from "./measure.ts";

interface Row extends Case {
  /** The milliseconds for each Application, in each round. */
  times: number[];
  bytes: number;
}

interface Table {
  repository: Repository;
  rows: Row[];
}

const { values: flags } = parseArgs({
  args: Deno.args,
  options: {
    "apps": { type: "string", default: "100" },
    "files": { type: "string", default: "3000,30000" },
    "slow-apps": { type: "string", default: "8" },
    "rounds": { type: "string", default: "3" },
    "isolated": { type: "boolean" },
  },
});

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`Expected a positive number, not "${text}"`);
  return Number(text);
}

async function prepare(scratch: string): Promise<Table[]> {
  const tables: Table[] = [];
  const apps = count(flags.apps);
  for (const [index, size] of flags.files.split(",").map(count).entries()) {
    const repository = await createRepository(join(scratch, `fleet-${index}`), apps, size);
    const rows = casesFor(repository, apps, await nylBinary()).map((it) => {
      const applications = it.applications.slice(0, it.sendsAll ? count(flags["slow-apps"]) : apps);
      return { ...it, applications, times: [], bytes: NaN };
    });
    tables.push({ repository, rows });
  }
  return tables;
}

/** The rows take turns, so that a slow spell of the machine falls on all of them. */
async function timeRows(bench: Bench, tables: Table[]): Promise<void> {
  for (const { repository, rows } of tables) {
    await bench.argo.addRepository(repository.url);
    // The repo-server and the sidecar each pay for a clone once in the life of their pod.
    for (const { applications } of [rows[0], rows.at(-1)!]) await timeEach(bench, applications.slice(0, 1));
    for (let round = 0; round < count(flags.rounds); round++) {
      for (const row of rows) {
        await addCommit(repository);
        const ms = await timeEach(bench, row.applications);
        row.times.push(ms);
        console.error(`${repository.files} files: ${row.label}: ${ms.toFixed(1)} ms`);
      }
    }
  }
}

async function measure(tables: Table[]): Promise<void> {
  await withArgoCd(false, (bench) => timeRows(bench, tables));
  await withArgoCd(true, async (bench) => {
    for (const { repository, rows } of tables) {
      await bench.argo.addRepository(repository.url);
      for (const row of rows) row.bytes = await bytesFor(bench, row.applications[0]);
    }
  });
}

function format({ repository, rows }: Table): string[] {
  return rows.map(({ label, applications, times, bytes, peer, target }) => {
    const sent = bytes === 0 ? "none" : `${(bytes / 1000).toFixed(1)} kB`;
    const ratio = peer && median(times) / median(rows.find((it) => it.label === peer)!.times);
    const verdict = ratio && target ? `${target}x: ${ratio <= target ? "met" : "**missed**"}` : "";
    const cells = [repository.files, label, applications.length, `${median(times).toFixed(0)} ms`, sent];
    return `| ${[...cells, peer ?? "", ratio ? `${ratio.toFixed(2)}x` : "", verdict].join(" | ")} |`;
  });
}

if (!flags.isolated) {
  await installTools();
  const command = [Deno.execPath(), "run", "-A", import.meta.filename!, "--isolated", ...Deno.args];
  Deno.exit(await runIsolated(command, { NYL_BIN: await nylBinary() }));
}

const scratch = await Deno.makeTempDir({ prefix: "nyl-bench-" });
try {
  const tables = await prepare(scratch);
  await measure(tables);
  console.log([
    "| Files | Source | Applications | Time each | Sent each | Compared with | Takes | Target |",
    "|---:|---|---:|---:|---:|---|---:|---|",
    ...tables.flatMap(format),
  ].join("\n"));
} finally {
  await Deno.remove(scratch, { recursive: true });
}
