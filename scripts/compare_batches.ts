// Renders every chart below some folders in a batch and alone, with Helm 3 and 4, and counts the outcomes.
//
//   deno run -A scripts/compare_batches.ts DIR...
//
// A chart gets its defaults, each value file that it comes with, and seeded changes to those: switches turned, nulls,
// large numbers, templates for `tpl`, and the same through --set. It exits with 1 if any output differs.

import { globSync } from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { exit } from "../lib/base/cleanup.ts";
import { isMapping, type Mapping } from "../lib/base/data.ts";
import { readMetadata } from "../lib/helm/dependencies.ts";
import { readChartFiles } from "../lib/helm/folder.ts";
import type { FileArgument, TemplateJob } from "../lib/helm/job.ts";
import { diskStore } from "../lib/repository/store.ts";
import type { Files } from "../lib/repository/tar.ts";
import { Tree } from "../lib/repository/tree.ts";
import { accessWith, compareWithAlone } from "../tests/support/batches.ts";

const CHANGED_RELEASES = 12;

interface Setting {
  path: string[];
  value: unknown;
}

function settingsIn(values: unknown, path: string[] = []): Setting[] {
  if (!isMapping(values)) return [];
  return Object.entries(values).flatMap(([key, value]) => [
    { path: [...path, key], value },
    ...settingsIn(value, [...path, key]),
  ]);
}

function otherValues({ value }: Setting): unknown[] {
  if (typeof value === "boolean") return [!value, !value, !value, null];
  if (typeof value === "number") return [12345678, 2 ** 63, 0.5, 0, null];
  if (typeof value === "string") return ["{{ .Release.Name }}-{{ .Template.Name | base }}", "x", "", null];
  return isMapping(value) ? [{ added: null }, { added: "{{ .Release.Namespace }}" }, null] : [null];
}

function withSetting(values: unknown, { path: [key, ...rest], value }: Setting): unknown {
  if (key === undefined) return value;
  const mapping = isMapping(values) ? values : {};
  return { ...mapping, [key]: withSetting(mapping[key], { path: rest, value }) };
}

async function jobsFor(chart: Files, dir: string): Promise<TemplateJob[]> {
  const valueFiles = globSync([`${dir}/values-*.yaml`, `${dir}/ci/*.yaml`]).sort().slice(0, 8)
    .map((name): FileArgument => ({ flag: "--values=", name, content: Deno.readFileSync(name) }));
  const settings = settingsIn(readMetadata(chart, dir, "values.yaml"));
  const change = fc.constantFrom(...settings, { path: ["added"], value: "" })
    .chain((it) => fc.constantFrom(...otherValues(it)).map((value) => ({ ...it, value })));
  const changes = await fc.sample(fc.array(change, { minLength: 2, maxLength: 6 }), {
    seed: 1,
    numRuns: CHANGED_RELEASES,
  });
  const asParameter = ({ path, value }: Setting): string[] =>
    typeof value === "object" && value !== null ? [] : [`--set=${path.join(".")}=${value}`];
  const given = [
    { files: [], flags: [], values: {} },
    ...valueFiles.map((file) => ({ files: [file], flags: [], values: {} })),
    ...changes.map(([first, ...rest], index) => ({
      files: valueFiles.slice(index % (valueFiles.length || 1)).slice(0, 1),
      flags: asParameter(first),
      values: rest.reduce(withSetting, {}) as Mapping,
    })),
  ];
  return given.map(({ files, flags, values }, index) => ({
    name: `release-${index}`,
    chart,
    flags: [`--namespace=team-${index}`, "--include-crds", "--kube-version=1.34.0", ...flags],
    files,
    values,
    cached: "never",
    mayBatch: true,
  }));
}

let differs = false;
for (const root of Deno.args) {
  const tree = Tree.of(diskStore(Deno.realPathSync(root), "."));
  const charts = globSync("**/Chart.yaml", { cwd: root }).map(dirname).sort();
  for (const program of ["helm", "helm4"] as const) {
    const access = accessWith(program);
    const outcomes: string[] = [];
    let taken = 0;
    for (const dir of charts) {
      const compared = await compareWithAlone(await jobsFor(readChartFiles(tree, dir), `${root}/${dir}`), access);
      outcomes.push(...compared.map(({ outcome }) => outcome));
      if (compared.some(({ outcome }) => outcome !== "not taken")) taken++;
      for (const [index, it] of compared.entries()) {
        if (it.outcome === "differs" || it.outcome === "falls back") console.log(`${dir}, ${index}: ${it.outcome}`);
      }
    }
    const counts = [...Map.groupBy(outcomes, (it) => it)].map(([outcome, { length }]) => `${length} ${outcome}`);
    console.log(`${root}, ${program}: ${taken} of ${charts.length} charts take the batch; ${counts.sort().join(", ")}`);
    differs ||= outcomes.includes("differs");
  }
}
exit(Number(differs));
