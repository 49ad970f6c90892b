import { cached, listAt, once, textAt } from "../base/data.ts";
import { outputOf } from "../base/program.ts";
import { decodeOutput } from "../base/text.ts";
import { groupOf } from "../manifest/identity.ts";
import type { Capabilities } from "../project/session.ts";
import { complaintOf, type Kubectl, parseJson } from "./kubectl.ts";

/** A kind that the cluster serves. */
export interface ApiKind {
  kind: string;
  apiVersion: string;
  plural: string;
  namespaced: boolean;
  /** Whether its objects can be listed and deleted, unlike reviews and metrics. */
  stored: boolean;
}

/** What a cluster served when it was asked. */
export interface Api {
  /** Each in its preferred version, by `groupKind`. */
  kinds: Map<string, ApiKind>;
  /** Every API version, also those whose server does not answer, and whose kinds are missing above. */
  versions(): Promise<string[]>;
  kindsIn(apiVersion: string): Promise<string[]>;
}

/** As Kubernetes writes it: `Deployment.apps`, or `Secret` in the core group. */
export function groupKind({ group, kind }: { group: string; kind: string }): string {
  return group === "" ? kind : `${kind}.${group}`;
}

export function apiPath(apiVersion: string): string {
  return `/${groupOf(apiVersion) === "" ? "api" : "apis"}/${apiVersion.split("/").map(encodeURIComponent).join("/")}`;
}

/** Name, short names if any, API version, namespaced, kind, verbs. Only recent kubectls can print this as JSON. */
const ROW = /^(\S+) +(?:\S+ +)?(\S+) +(true|false) +(\S+)(.*)$/gm;

export async function discover(kubectl: Kubectl): Promise<Api> {
  const result = await kubectl.run(["api-resources", "--output=wide", "--no-headers"]);
  // One broken extension, often the metrics server, must not stand in the way of the apply that mends it.
  const isPartial = complaintOf(result).includes("complete list of server APIs");
  const table = isPartial ? decodeOutput(result.stdout) : outputOf(result, "reach the cluster");
  const kinds = new Map<string, ApiKind>();
  for (const [, plural, apiVersion, namespaced, kind, verbs] of table.matchAll(ROW)) {
    const stored = /\blist\b/.test(verbs) && /\bdelete\b/.test(verbs);
    const served = { kind, apiVersion, plural, namespaced: namespaced === "true", stored };
    kinds.set(groupKind({ group: groupOf(apiVersion), kind }), served);
  }
  const known = new Map<string, Promise<string[]>>();
  return {
    kinds,
    versions: once(() => readVersions(kubectl)),
    kindsIn: (apiVersion) => cached(known, apiVersion, () => readKinds(kubectl, apiVersion)),
  };
}

async function readVersions(kubectl: Kubectl): Promise<string[]> {
  const groups = listAt(parseJson(outputOf(await kubectl.run(["get", "--raw=/apis"]), "list the APIs")), ["groups"]);
  return ["v1", ...groups.flatMap((it) => listAt(it, ["versions"])).map((it) => textAt(it, ["groupVersion"])!)];
}

async function readKinds(kubectl: Kubectl, apiVersion: string): Promise<string[]> {
  const result = await kubectl.run(["get", `--raw=${apiPath(apiVersion)}`]);
  if (complaintOf(result).includes("(NotFound)")) return [];
  return listAt(parseJson(outputOf(result, `list the kinds of ${apiVersion}`)), ["resources"])
    .filter((resource) => !textAt(resource, ["name"])!.includes("/"))
    .map((resource) => textAt(resource, ["kind"])!);
}

export async function serves(api: Api, { apiVersion, kind }: { apiVersion: string; kind: string }): Promise<boolean> {
  const preferred = api.kinds.get(groupKind({ group: groupOf(apiVersion), kind }))?.apiVersion;
  return preferred !== undefined && (preferred === apiVersion || (await api.kindsIn(apiVersion)).includes(kind));
}

/** The kinds with these names, or all. One that is not served has no objects; one that may be is a fault. */
export async function storedKinds(api: Api, names: readonly string[] | "all"): Promise<ApiKind[]> {
  const kinds = names === "all" ? [...api.kinds.values()] : names.flatMap((name) => api.kinds.get(name) ?? []);
  if (names === "all" || kinds.length < names.length) {
    // kubectl leaves out, without a word, the kinds of a server that is down. Asking that server itself fails.
    const isDoubtful = (group: string): boolean =>
      names === "all"
        ? !kinds.some(({ apiVersion }) => groupOf(apiVersion) === group)
        : names.some((name) => !api.kinds.has(name) && name.endsWith(`.${group}`));
    await Promise.all((await api.versions()).filter((version) => isDoubtful(groupOf(version))).map(api.kindsIn));
  }
  return kinds.filter(({ stored }) => stored);
}

/** `given`, with what it leaves open read from the cluster. */
export async function readCapabilities(kubectl: Kubectl, api: Api, given: Capabilities): Promise<Capabilities> {
  const [kubeVersion, apiVersions] = await Promise.all([
    given.kubeVersion ?? readVersion(kubectl),
    given.apiVersions ?? readApiVersions(api),
  ]);
  return { kubeVersion, apiVersions };
}

async function readVersion(kubectl: Kubectl): Promise<string | undefined> {
  const text = outputOf(await kubectl.run(["get", "--raw=/version"]), "read the cluster's version");
  return textAt(parseJson(text), ["gitVersion"]);
}

/** As Helm lists them: `apps/v1`, and `apps/v1/Deployment` too. */
async function readApiVersions(api: Api): Promise<string[]> {
  const answering = new Set([...api.kinds.values()].map(({ apiVersion }) => groupOf(apiVersion)));
  const versions = (await api.versions()).filter((version) => answering.has(groupOf(version)));
  const groups = Map.groupBy(versions, groupOf);
  const preferred = Map.groupBy(api.kinds.values(), ({ apiVersion }) => apiVersion);
  const named = await Promise.all(versions.map(async (version) => {
    const isOnlyVersion = groups.get(groupOf(version))!.length === 1;
    const kinds = isOnlyVersion ? preferred.get(version)?.map(({ kind }) => kind) ?? [] : await api.kindsIn(version);
    return [version, ...kinds.map((kind) => `${version}/${kind}`)];
  }));
  return named.flat().sort();
}
