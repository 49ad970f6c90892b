// Argo CD tells a chart of every API that its cluster serves, and many charts print an object only if they are told of
// its CRD. A preview knows only Kubernetes' own APIs. So it notes which others a chart asks about, and which ones a
// source defines, and `fleet/custom_apis.ts` brings the two together.

import { listAt, own, textAt } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import { type Chart, digestOf, unpack, type Unpacked } from "../helm/chart.ts";
import { groupOf, isBuiltInGroup, isCrd } from "../manifest/identity.ts";
import type { Resource } from "../manifest/resource.ts";
import { cachedBytes } from "../repository/cached_bytes.ts";
import { capabilitiesOf } from "./capabilities.ts";
import type { RenderNotes } from "./notes.ts";
import type { Settings } from "./project_file.ts";
import type { Session } from "./session.ts";

/** `monitoring.coreos.com/v1` or `monitoring.coreos.com/v1/ServiceMonitor`. */
const API = /(?<![\w./-])[a-z][a-z\d.-]{1,252}\/v\d[a-z\d]*(?:\/[A-Z]\w*)?(?![\w./-])/g;
/** Any use of the list but `Has` with a literal name, as when a helper is handed the name. */
const INDIRECT_QUESTION = /\bAPIVersions\b(?!\.Has\s+["`])/;

/** By the chart's digest, since many Applications share one chart. */
const knownQuestions = new Map<string, string[]>();

/** In a preview that has not been told the cluster's APIs, notes those that a chart may ask about. */
export async function noteAskedApis(
  chart: Chart,
  { session, notes }: { session: Session; notes: RenderNotes },
  settings: () => Settings,
): Promise<void> {
  const { customApis } = session;
  if (customApis === undefined || capabilitiesOf(session, settings).apiVersions !== undefined) return;
  const digest = digestOf(chart);
  const asked = knownQuestions.get(digest) ?? await askedBy(chart, session);
  knownQuestions.set(digest, asked);
  notes.askedApis.push(...asked.filter((api) => !customApis.includes(api)));
}

/** Unpacking an archive takes far longer than finding its output in the cache, so the answer is cached too. */
async function askedBy(chart: Chart, { cache }: Session): Promise<string[]> {
  const search = async (): Promise<string[]> => askedIn(textsOf(await unpack(chart)));
  if (chart instanceof Map) return await search();
  const encoded = async (): Promise<Uint8Array> => new TextEncoder().encode(JSON.stringify(await search()));
  return JSON.parse(decodeOutput(await cachedBytes(cache, `asked APIs\0${digestOf(chart)}`, encoded)));
}

/** The templates and default values of a chart and of its dependencies. */
function textsOf({ files, archives }: Unpacked): string[] {
  const own = [...files].filter(([path]) => /(^|\/)(templates\/|values\.yaml$)/.test(path));
  return [...own.map(([, content]) => decodeOutput(content)), ...archives.values().flatMap(textsOf)];
}

/** It may name too many, which costs only time. */
function askedIn(texts: string[]): string[] {
  const questions = texts.some((text) => INDIRECT_QUESTION.test(text))
    ? texts
    : texts.flatMap((text) => text.match(/\bAPIVersions\.Has\s+["`][^"`]*/g) ?? []);
  const apis = new Set(questions.flatMap((text) => text.match(API) ?? []));
  return [...apis].filter((api) => !isBuiltInGroup(groupOf(api)));
}

/** What the CRDs among some resources add to a cluster's list: each version that is served, alone and with its kind. */
export function apisDefinedBy(resources: readonly Resource[]): string[] {
  return resources.filter(({ object }) => isCrd(object)).flatMap(({ object }) =>
    listAt(object, ["spec", "versions"]).filter((version) => own(version, "served") === true).flatMap((version) => {
      const apiVersion = `${textAt(object, ["spec", "group"])}/${textAt(version, ["name"])}`;
      return [apiVersion, `${apiVersion}/${textAt(object, ["spec", "names", "kind"])}`];
    })
  );
}

/** Why a source is not previewed whose result depends on APIs that its cluster may or may not have. */
export function dependsOnApis(what: string, apis: readonly string[]): string {
  return `${what} depends on whether the cluster has ${[...new Set(apis)].sort().join(" or ")}, for which nyl finds ` +
    "no CRD in the fleet. List the APIs that the cluster has as api_versions under [project.kubernetes] in nyl.toml";
}
