import { readdirSync } from "node:fs";
import { folder } from "./repo.ts";
import { runTool } from "./tools.ts";

const NYL_API = "nyl.niklasrosenstein.github.com/v1";

/** `chart` is a name or path, or all of `spec.chart`. */
export const helmChart = (name, chart, { namespace, ...spec } = {}) => ({
  apiVersion: NYL_API,
  kind: "HelmChart",
  metadata: { name, ...namespace && { namespace } },
  spec: { chart: typeof chart === "string" ? { name: chart } : chart, ...spec },
});

export const component = (name, kind, spec = {}) => ({
  apiVersion: `components.${NYL_API}`,
  kind,
  metadata: { name },
  spec,
});

export const remoteManifest = (url, { namespace, ...spec } = {}) => ({
  apiVersion: NYL_API,
  kind: "RemoteManifest",
  metadata: { name: "remote", ...namespace && { namespace } },
  spec: { url, ...spec },
});

/** A template of a ConfigMap named after the release and the chart, with these lines of data. */
export const reporting = (...lines) =>
  "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-{{ .Chart.Name }}\ndata:\n" +
  lines.map((line) => `  ${line}\n`).join("");

/** The files of a chart in `dir`, named after it, that reports its version and values. `files` adds or replaces. */
export function chart(dir, files = {}, metadata = {}) {
  const all = {
    "Chart.yaml": { apiVersion: "v2", name: dir.split("/").at(-1).toLowerCase(), version: "1.0.0", ...metadata },
    "templates/main.yaml": reporting("version: {{ .Chart.Version }}", "values: {{ toJson .Values | quote }}"),
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([path, content]) => [`${dir}/${path}`, content]));
}

/** The same in a folder of its own, for a server to publish. */
export const chartFolder = (name, files, metadata) => `${folder(chart(name, files, metadata)).dir}/${name}`;

export const valuesOf = (object) => JSON.parse(object.data.values);

/** The releases for which helm ran, given the result of a run with `-v`. */
export const helmRuns = ({ stderr }) => [...stderr.matchAll(/running helm template for ([\w-]+)/g)].map((it) => it[1]);

/** The content of every file in a folder's cache. */
export const cachedText = ({ cache }) =>
  readdirSync(cache, { recursive: true, withFileTypes: true }).filter((it) => it.isFile())
    .map((it) => Deno.readTextFileSync(`${it.parentPath}/${it.name}`)).join("\n");

/** A new age key: `env` holds it, and `encrypt` makes the text of a SOPS file. */
export async function sopsKey() {
  const key = await runTool("age-keygen", []);
  const encrypt = (values, ...flags) => {
    const { dir } = folder({ "plain.yaml": values });
    return runTool("sops", ["--encrypt", "--age", /age1\w+/.exec(key)[0], ...flags, "plain.yaml"], { cwd: dir });
  };
  return { env: { SOPS_AGE_KEY: key }, encrypt };
}
