// Measures how long a real Argo CD takes over each Application of a monorepo, and prints a Markdown table.
//
//   deno run -A scripts/bench/argocd.ts [--apps 100] [--files 3000,30000] [--slow-apps 8] [--rounds 3]
//
// Beyond the first size, the rows that are sent the whole repository use only --slow-apps Applications. Those
// rows are run once, but for envsubst at the first size; it and all other rows are the median of --rounds runs.
// Those that are sent little are also timed without the repo-server's search for symbolic links.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { nylBinary, runIsolated } from "../e2e.ts";
import { installTools } from "../tools.ts";
import { type Case, casesFor } from "./argocd_cases.ts";
import { type Bench, bytesFor, timeEach, withArgoCd } from "./argocd_measure.ts";
import { createRepository, type Repository } from "./argocd_repository.ts";
import { median } from "./measure.ts";

interface Row extends Case {
  /** The milliseconds for each Application, in each round. */
  times: number[];
  timesWithoutLinkCheck: number[];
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
      const applications = it.applications.slice(0, it.sendsAll && index > 0 ? count(flags["slow-apps"]) : apps);
      return { ...it, applications, times: [], timesWithoutLinkCheck: [], bytes: NaN };
    });
    tables.push({ repository, rows });
  }
  return tables;
}

/** The rows take turns, so that a slow spell of the machine falls on all of them. */
async function timeRows(bench: Bench, tables: Table[], linkCheck: boolean): Promise<void> {
  await bench.argo.restartRepoServer({ linkCheck });
  for (const { repository, rows } of tables) {
    await bench.argo.addRepository(repository.url);
    // The first Application pays for the clone.
    await timeEach(bench, rows[0].applications.slice(0, 1));
    for (let round = 0; round < count(flags.rounds); round++) {
      for (const row of rows) {
        if (row.sendsAll && (!linkCheck || (round > 0 && row !== tables[0].rows[1]))) continue;
        const ms = await timeEach(bench, row.applications);
        (linkCheck ? row.times : row.timesWithoutLinkCheck).push(ms);
        console.error(
          `${repository.files} files${linkCheck ? "" : ", no link check"}: ${row.label}: ${ms.toFixed(1)} ms`,
        );
      }
    }
  }
}

async function measure(tables: Table[]): Promise<void> {
  await withArgoCd(false, async (bench) => {
    for (const linkCheck of [true, false]) await timeRows(bench, tables, linkCheck);
  });
  await withArgoCd(true, async (bench) => {
    for (const { repository, rows } of tables) {
      await bench.argo.addRepository(repository.url);
      for (const row of rows) row.bytes = await bytesFor(bench, row.applications[0]);
    }
  });
}

function format({ repository, rows }: Table): string[] {
  const [plain, envsubst] = rows;
  const ratio = (a: Row, b: Row): string => `${(median(a.times) / median(b.times)).toFixed(2)}x`;
  const time = (times: number[]): string => times.length === 0 ? "" : `${median(times).toFixed(0)} ms`;
  return rows.map((row) => {
    const { label, applications, times, timesWithoutLinkCheck, bytes } = row;
    const sent = bytes === 0 ? "none" : `${(bytes / 1000).toFixed(1)} kB`;
    const cells = [repository.files, label, applications.length, time(times), sent];
    return `| ${[...cells, ratio(row, plain), ratio(envsubst, row), time(timesWithoutLinkCheck)].join(" | ")} |`;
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
    "| Files | Source | Applications | Time each | Sent each | Time vs. plain | Speed vs. envsubst, whole repository | " +
    "Time without the link check |",
    "|---:|---|---:|---:|---:|---:|---:|---:|",
    ...tables.flatMap(format),
  ].join("\n"));
} finally {
  await Deno.remove(scratch, { recursive: true });
}
