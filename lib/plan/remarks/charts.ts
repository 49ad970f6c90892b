// What a new version of a chart means for the release that uses it.

import { cached, isMapping, listAt, type Mapping, merge, own, put, textAt } from "../../base/data.ts";
import { decodeOutput } from "../../base/text.ts";
import { type Chart, digestOf, filesOfArchive } from "../../helm/chart.ts";
import type { TemplateJob } from "../../helm/job.ts";
import { parseDocument, splitDocuments } from "../../manifest/document.ts";
import { isSameValue } from "../../report/compare.ts";
import type { Files } from "../../repository/tar.ts";
import type { Versions } from "./major_version.ts";

/** A chart with its dependencies, as far as the remarks need it. */
interface ChartFacts {
  name: string;
  versions: Versions;
  /** Its values.yaml. */
  values: Mapping;
  /** The defaults of its dependencies, each under its name. */
  inherited: Mapping;
  templates: string[];
}

export interface ChartUpgrade {
  name: string;
  versions: { base: Versions; head: Versions };
  /** The values that the release sets, that the base's chart has, and that the head's has not: `ingress.className`. */
  removedValues: string[];
}

/** Compares the charts of the releases that are on both sides, where those charts differ. */
export async function chartUpgrades(baseJobs: TemplateJob[], headJobs: TemplateJob[]): Promise<ChartUpgrade[]> {
  const upgrades: ChartUpgrade[] = [];
  for (const [release, jobs] of Map.groupBy(headJobs, ({ name }) => name)) {
    const formerJobs = baseJobs.filter(({ name }) => name === release);
    for (const [index, job] of jobs.entries()) {
      const former = formerJobs.at(index);
      if (!former || digestOf(former.chart) === digestOf(job.chart)) continue;
      const base = await factsOf(former.chart);
      const head = await factsOf(job.chart);
      if (base.name !== head.name) continue;
      const removedValues = valuesRemoved(job, base, head);
      upgrades.push({ name: head.name, versions: { base: base.versions, head: head.versions }, removedValues });
    }
  }
  return upgrades;
}

function valuesRemoved(job: TemplateJob, base: ChartFacts, head: ChartFacts): string[] {
  if (isSameValue(defaultsOf(base), defaultsOf(head)) && isSameValue(base.inherited, head.inherited)) return [];
  const set = valuesOf(job);
  // The values.yaml of a chart in Git is the user's own, and is the usual place to set its dependencies' values.
  const setForDependencies = job.chart instanceof Map ? merge(head.values, set) : set;
  const paths = [
    ...removedPaths(set, defaultsOf(base), defaultsOf(head)),
    ...removedPaths(setForDependencies, base.inherited, head.inherited),
  ];
  // Charts often read a value that their values.yaml has only as a comment.
  const unread = paths.filter((path) => !head.templates.some((text) => reads(text, path)));
  return [...new Set(unread.map((path) => path.join(".")))];
}

function defaultsOf({ inherited, values }: ChartFacts): Mapping {
  return merge(inherited, values);
}

/** A dependency's template knows a value without the dependency's name in front. */
function reads(template: string, path: string[]): boolean {
  return [path, path.slice(1)].some((keys) => keys.length > 0 && template.includes(`.Values.${keys.join(".")}`));
}

const known = new Map<string, Promise<ChartFacts>>();

function factsOf(chart: Chart): Promise<ChartFacts> {
  return cached(known, digestOf(chart), () => readChart(chart));
}

async function readChart(chart: Chart): Promise<ChartFacts> {
  const files = chart instanceof Map ? chart : await filesOfArchive(chart);
  const metadata = mappingIn(files.get("Chart.yaml"));
  const name = textAt(metadata, ["name"]) ?? "";
  const dependencies = await Promise.all(dependenciesIn(files).map(factsOf));

  const inherited: Mapping = {};
  for (const declared of listAt(metadata, ["dependencies"])) {
    const dependency = dependencies.find((it) => it.name === own(declared, "name"));
    if (dependency) put(inherited, textAt(declared, ["alias"]) ?? dependency.name, defaultsOf(dependency));
  }
  const templates = [...files].filter(([path]) => path.startsWith("templates/")).map(([, it]) => decodeOutput(it));
  return {
    name,
    versions: new Map([...dependencies.flatMap((it) => [...it.versions]), [name, String(own(metadata, "version"))]]),
    values: mappingIn(files.get("values.yaml")),
    inherited,
    templates: [...templates, ...dependencies.flatMap((it) => it.templates)],
  };
}

/** The archives and folders directly under charts/. */
function dependenciesIn(files: Files): Chart[] {
  const archives: Chart[] = [];
  const folders = new Map<string, Files>();
  for (const [path, content] of files) {
    const [, entry, rest] = /^charts\/([^/]+)(?:\/(.+))?$/.exec(path) ?? [];
    if (rest) cached(folders, entry, () => new Map()).set(rest, content);
    else if (entry?.endsWith(".tgz")) archives.push(content);
  }
  return [...archives, ...folders.values()];
}

function valuesOf({ files = [], values }: TemplateJob): Mapping {
  const valueFiles = files.filter(({ flag }) => flag === "--values=").map(({ content }) => mappingIn(content));
  return [...valueFiles, values].reduce(merge);
}

/** helm has read the file already. What nyl cannot make of it costs a remark, and must not fail the plan. */
function mappingIn(content: Uint8Array | undefined): Mapping {
  try {
    const [document] = splitDocuments({ file: "", text: decodeOutput(content ?? new Uint8Array()) });
    const value = document && parseDocument(document).value;
    return isMapping(value) ? value : {};
  } catch {
    return {};
  }
}

function removedPaths(set: unknown, base: unknown, head: unknown): string[][] {
  if (!isMapping(set) || !isMapping(base) || !isMapping(head)) return [];
  // An empty mapping, such as `podAnnotations: {}`, takes any key.
  if (Object.keys(head).length === 0) return [];
  return Object.keys(set).filter((key) => Object.hasOwn(base, key) && set[key] !== null).flatMap((key) => {
    if (!Object.hasOwn(head, key)) return [[key]];
    return removedPaths(set[key], base[key], head[key]).map((path) => [key, ...path]);
  });
}
