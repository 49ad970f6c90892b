// What Argo CD does to the objects of an Application after they are rendered, and before it compares or applies them.

import { cached, isMapping, listAt, type Mapping, own, textAt, valueAt, withValueAt } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import { groupOf, isCrd } from "../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf, type Resource, withObject } from "../manifest/resource.ts";
import { type Installation, parsedSetting } from "./installation.ts";
import { matchesGlob } from "./projects_glob.ts";
import { SETTING } from "./setting_keys.ts";
import { applicationOptions, applyMethodOf } from "./sync_options.ts";

/** The part of an installation that decides it. It is plain data. */
export interface ObjectSettings {
  exclusions: KindFilter[];
  inclusions: KindFilter[];
  /** The maps of an object's metadata in which Argo CD notes the Application that it belongs to. */
  trackedIn: ("annotations" | "labels")[];
  trackingLabel: string;
}

/** One entry of the exclusions or inclusions. A list that is left out allows anything. */
interface KindFilter {
  clusters?: string[];
  apiGroups?: string[];
  kinds?: string[];
}

/** All that decides it for one Application. */
export interface Handling {
  settings: ObjectSettings;
  /** The Application's name, with its namespace in front, if that is not Argo CD's own. */
  instanceName: string;
  /** The URL of its cluster. Undefined if only the cluster's name is known. */
  server?: string;
  /** The fields that Argo CD leaves out when it compares, in every Application. */
  ignoreRules: unknown[];
}

export interface Deployed {
  resources: Resource[];
  /** What makes Argo CD fail the whole Application. */
  faults: Fault[];
  /** One for each object that Argo CD leaves out. */
  excluded: Fault[];
}

/** Argo CD never manages these, whatever its settings. */
const ALWAYS_EXCLUDED: KindFilter[] = [
  { apiGroups: ["events.k8s.io", "metrics.k8s.io"] },
  { apiGroups: [""], kinds: ["Event"] },
  { apiGroups: ["coordination.k8s.io"], kinds: ["Lease"] },
];

const TRACKED_IN = new Map<string | undefined, ObjectSettings["trackedIn"]>([
  ["label", ["labels"]],
  ["annotation+label", ["annotations", "labels"]],
]);

const known = new WeakMap<Installation, ObjectSettings>();

export function objectSettingsOf(installation: Installation): ObjectSettings {
  return cached(known, installation, () => readSettings(installation));
}

function readSettings(installation: Installation): ObjectSettings {
  const { settings, version } = installation;
  const method = settings[SETTING.trackingMethod]?.value || (version?.value.startsWith("2.") ? "label" : "annotation");
  return {
    exclusions: [...ALWAYS_EXCLUDED, ...listAt(parsedSetting(installation, SETTING.exclusions), []).map(readFilter)],
    inclusions: listAt(parsedSetting(installation, SETTING.inclusions), []).map(readFilter),
    trackedIn: TRACKED_IN.get(method) ?? ["annotations"],
    trackingLabel: settings[SETTING.trackingLabel]?.value || "app.kubernetes.io/instance",
  };
}

function readFilter(entry: unknown): KindFilter {
  const patternsIn = (list: keyof KindFilter): string[] | undefined => {
    const patterns = listAt(entry, [list]).map((it) => String(it ?? ""));
    return patterns.length === 0 || patterns.includes("*") ? undefined : patterns;
  };
  return { clusters: patternsIn("clusters"), apiGroups: patternsIn("apiGroups"), kinds: patternsIn("kinds") };
}

export function asDeployed(rendered: readonly Resource[], handling: Handling): Deployed {
  const { settings } = handling;
  const deployed: Deployed = { resources: [], faults: [], excluded: [] };
  const isExcluded = exclusionTest(handling);
  for (const resource of rendered) {
    const { object } = resource;
    // Argo CD does not mark a CRD, and so does not read its metadata.
    const trackedIn = isCrd(object) ? [] : settings.trackedIn;
    for (const field of trackedIn) deployed.faults.push(...valuesThatAreNoText(resource, field));
    if (isExcluded(object)) {
      const message = `Argo CD never applies ${describe(object)}, since its settings exclude the kind`;
      deployed.excluded.push({ ...placeOf(resource), message, hint: `See ${SETTING.exclusions} in argocd-cm.` });
    } else {
      deployed.resources.push(trackedIn.includes("labels") ? relabelled(resource, handling) : resource);
    }
  }
  return deployed;
}

/**
 * An Application or ApplicationSet as it is stored once `parent` has applied it. Client-side apply takes a null for the
 * removal of a key, so `valuesObject: {limits: null}` never reaches helm. Without a parent, nothing is known of that.
 */
export function asStored(child: KubeObject, parent: KubeObject | undefined): KubeObject {
  if (parent === undefined || applyMethodOf(applicationOptions(parent), child).mode !== "client-side") return child;
  return withoutNulls(child) as KubeObject;
}

/** The same value, and not a copy, if it holds no null. */
function withoutNulls(value: unknown): unknown {
  if (!holdsNull(value)) return value;
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMapping(value)) return value;
  const entries = Object.entries(value).filter(([, child]) => child !== null);
  return Object.fromEntries(entries.map(([key, child]) => [key, withoutNulls(child)]));
}

function holdsNull(value: unknown): boolean {
  return value === null || (typeof value === "object" && Object.values(value).some(holdsNull));
}

function valuesThatAreNoText(resource: Resource, field: "annotations" | "labels"): Fault[] {
  const values = own(resource.object.metadata, field) ?? {};
  const refuse = (path: string[], problem: string, hint?: string): Fault => ({
    ...placeOf(resource, ["metadata", ...path]),
    message: `Argo CD cannot track ${describe(resource.object)}, since ${problem}`,
    hint,
  });
  if (!isMapping(values)) return [refuse([field], `its ${field} are not a mapping`)];
  return Object.keys(values).filter((key) => typeof values[key] !== "string").map((key) => {
    const what = `the ${field.slice(0, -1)} ${key}`;
    return values[key] === null
      ? refuse([field, key], `${what} has no value`, 'For an empty one, write "".')
      : refuse([field, key], `${what} is not text`, "Put quotes around it.");
  });
}

/** Argo CD overwrites the label by which it tracks. Where it only adds the label, that is left out, as is its annotation. */
function relabelled(resource: Resource, { settings, instanceName }: Handling): Resource {
  const path = ["metadata", "labels", settings.trackingLabel];
  const value = instanceName.slice(0, 63).replace(/[^a-z\d]+$/i, "");
  const written = textAt(resource.object, path);
  if (written === undefined || written === value) return resource;
  return withObject(resource, withValueAt(resource.object as Mapping, path, value));
}

/** Once any inclusion names a cluster, that cluster gets only what is included. */
export function exclusionTest({ settings, server }: Handling): (object: KubeObject) => boolean {
  const onCluster = ({ clusters }: KindFilter): boolean => allows(clusters, server);
  const exclusions = settings.exclusions.filter(onCluster);
  const inclusions = settings.inclusions.filter(onCluster);
  return ({ apiVersion, kind }) => {
    const matches = ({ kinds, apiGroups }: KindFilter): boolean =>
      // Kinds have no wildcard but a lone star.
      (kinds === undefined || kinds.includes(kind)) && allows(apiGroups, groupOf(apiVersion));
    return exclusions.some(matches) || (inclusions.length > 0 && !inclusions.some(matches));
  };
}

function allows(patterns: string[] | undefined, name: string | undefined): boolean {
  return patterns === undefined || (name !== undefined && patterns.some((pattern) => matchesGlob(pattern, name)));
}

function describe(object: KubeObject): string {
  return `${object.kind} ${metadataText(object, "name") ?? valueAt(object, ["metadata", "generateName"]) ?? ""}`.trim();
}
