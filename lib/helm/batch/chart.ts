// The chart with which one run of helm renders many releases of another. helm still does all the work itself:
//
//   Chart.yaml, crds/, files/...     the original's, so that `.Chart` and `.Files` are the real ones
//   templates/_...-00000, ...        the original's templates, as partials that are parsed in the original order
//   templates/SLOT/service.yaml      for each release and template, a line that calls the partial
//   charts/SLOT/                     for each release, a subchart with nothing but the original's values and schema
//
// helm merges a release's values with its subchart's defaults, and validates them, by the code that it uses for a chart of
// its own. Every template of a release has a file, so helm also runs, splits, parses and sorts them as it would have.

import { compareText, once, own } from "../../base/data.ts";
import { decodeOutput } from "../../base/text.ts";
import { dirOf, nameOf } from "../../repository/paths.ts";
import type { Files } from "../../repository/tar.ts";
import { type Chart, filesOfArchive, pack } from "../chart.ts";
import { readMetadata } from "../dependencies.ts";
import { helmIgnore } from "../helmignore.ts";
import { withSelfContainedSchemas } from "../stage.ts";
import { bestBatchSize } from "./size.ts";

/** The name of one release's subchart, of its key in the values, and of its folder of templates. */
export type Slot = string;

/** Starts every name that a batch adds. No chart can know it, so none can clash with one or print a false `# Source`. */
export const OURS: string = `nyl${crypto.randomUUID().slice(0, 13).replace("-", "")}`;

/** The template whose object helm prints after all other manifests, and before the hooks. */
export const DIVIDER: string = `${OURS}-divider`;

export function slotAt(index: number): Slot {
  return `${OURS}-${index}`;
}

/** What all batches of one chart have in common. */
export interface BatchChart {
  name: string;
  bestSize: number;
  /** The archive of the chart that renders this many releases. */
  archiveFor(size: number): Promise<Uint8Array>;
}

const PLAIN_NAME = /^[\w.-]+$/;
const PLAIN_TEMPLATE_PATH = /^[\w.,@+ /-]+$/;
const DEFAULTS = ["values.yaml", "values.schema.json"];

const encode = (text: string): Uint8Array => new TextEncoder().encode(text);
const isTemplate = (path: string): boolean => path.startsWith("templates/");

/** Undefined for a chart whose output could differ in a batch. */
export async function batchChartOf(chart: Chart): Promise<BatchChart | undefined> {
  const original = await filesThatHelmLoads(chart);
  const metadata = readMetadata(original, ".", "Chart.yaml");
  const name = own(metadata, "name");
  if (typeof name !== "string" || !PLAIN_NAME.test(name) || hasDependencies(original, metadata)) return undefined;
  const templates = [...original].filter(([path]) => isTemplate(path));
  if (!templates.every(([path]) => PLAIN_TEMPLATE_PATH.test(path))) return undefined;
  const texts = templates.map(([, content]) => decodeOutput(content));
  if (texts.some((text) => definesPath(name, text))) return undefined;

  const bestSize = bestBatchSize(texts);
  const archiveFor = (size: number): Promise<Uint8Array> => pack(filesOfBatch(name, original, size));
  const usual = once(() => archiveFor(bestSize));
  return { name, bestSize, archiveFor: (size) => size === bestSize ? usual() : archiveFor(size) };
}

function filesOfBatch(name: string, original: Files, size: number): Files {
  const templates = [...original.keys()].filter(isTemplate).sort(compareText);
  const slots = Array.from({ length: size }, (_, index) => slotAt(index));
  const files: Files = new Map();
  const add = (path: string, content: Uint8Array): Files => files.set(`batch/${path}`, content);

  for (const [path, content] of original) {
    if (DEFAULTS.includes(path)) slots.forEach((slot) => add(`charts/${slot}/${path}`, content));
    else add(isTemplate(path) ? partialPath(path, templates) : path, content);
  }
  const run = templates.filter((path) => !nameOf(path).startsWith("_")).map((path) => path.slice("templates/".length));
  for (const slot of slots) {
    add(`charts/${slot}/Chart.yaml`, encode(`{apiVersion: v2, name: ${slot}, version: 0.0.0}`));
    for (const path of run) {
      add(`templates/${slot}/${path}`, encode(`{{ template "${OURS}" list . "${slot}" "${path}" }}`));
    }
  }
  add(`templates/_${OURS}`, encode(DRIVER + namesOfFiles(name, templates)));
  // helm sorts the kinds that it does not know by name, after those that it knows.
  add(`templates/${DIVIDER}`, encode('kind: "\\U0010FFFF"\n'));
  // If `global` is no mapping, helm adds no such key to the values of a subchart.
  add("values.yaml", encode("global: false\n"));
  return files;
}

async function filesThatHelmLoads(chart: Chart): Promise<Files> {
  const files = chart instanceof Map ? withoutIgnored(chart) : await filesOfArchive(chart);
  return await withSelfContainedSchemas({ files, archives: new Map() }) ?? files;
}

/** The files of a folder keep their .helmignore even if it names itself, and helm applies none to an archive. */
function withoutIgnored(files: Files): Files {
  const ignores = helmIgnore(decodeOutput(files.get(".helmignore") ?? new Uint8Array()));
  return new Map(files.entries().filter(([path]) => path !== ".helmignore" || !ignores(path, false)));
}

/**
 * helm follows aliases, conditions and tags only from the top chart, and once for all releases. If that chart has
 * dependencies, helm also merges the subcharts' defaults into its own, after which a null in them means something else.
 */
function hasDependencies(files: Files, metadata: unknown): boolean {
  return own(metadata, "dependencies") !== undefined ||
    files.keys().some((path) => /^(charts\/|requirements\.)|\\/.test(path));
}

/** Whether a template may define a name such as `web/templates/service.yaml`, which helm gives to a file. */
function definesPath(chartName: string, template: string): boolean {
  return new RegExp(`(define|block)\\s+["\`]${RegExp.escape(chartName)}/`).test(template);
}

/** Of two definitions of one name, helm takes the one whose path comes first. So the folder and the order stay. */
function partialPath(path: string, paths: readonly string[]): string {
  return `${dirOf(path)}/_${OURS}-${String(paths.indexOf(path)).padStart(5, "0")}`;
}

/** Gives each of the original's files its old name, by which a template may include it. */
function namesOfFiles(chartName: string, paths: readonly string[]): string {
  const define = (path: string): string =>
    `{{ define "${chartName}/${path}" }}{{ template "${chartName}/${partialPath(path, paths)}" . }}{{ end }}`;
  return paths.map(define).join("");
}

/**
 * The template that each file of a release calls, with the batch's context, its slot and its path. A release's own context
 * lasts from one file to the next, so a template sees what an earlier one has changed in it. That context starts as an
 * emptied copy of `.Template`, because `dict` would make another type of Go than helm does.
 */
const DRIVER = `{{ define "${OURS}" }}
  {{- $batch := index . 0 }}
  {{- $slot := index . 1 }}
  {{- $state := get $batch.Values.releases $slot }}
  {{- if not $state.context }}
    {{- $release := deepCopy $batch.Release }}
    {{- range $key, $value := $state }}{{ $_ := set $release $key $value }}{{ end }}
    {{- $context := deepCopy $batch.Template }}
    {{- range keys $context }}{{ $_ := unset $context . }}{{ end }}
    {{- range $key, $value := get $batch.Subcharts $slot }}{{ $_ := set $context $key $value }}{{ end }}
    {{- $_ := set $context "Release" $release }}
    {{- $_ := set $context "Chart" (deepCopy $batch.Chart) }}
    {{- $_ := set $context "Files" $batch.Files }}
    {{- $_ := set $state "context" $context }}
  {{- end }}
  {{- $name := print $batch.Template.BasePath "/" (index . 2) }}
  {{- $_ := set $batch.Template "Name" $name }}
  {{- $_ := set $state.context "Template" $batch.Template }}
  {{- include $name $state.context }}
{{- end }}`;
