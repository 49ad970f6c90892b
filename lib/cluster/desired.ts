import { isMapping, type Mapping, withValueAt } from "../base/data.ts";
import { fail, formatPlace, mapAll } from "../base/fault.ts";
import { didYouMean } from "../base/nearest.ts";
import type { Placed } from "../manager/controller.ts";
import { formatIdentity, groupOf, isKind, sameType } from "../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import { type Api, groupKind, serves } from "./api.ts";
import { type ApplySet, PART_OF, setIdOf } from "./apply_set.ts";
import { keyOf, kindsDefinedBy, placed } from "./objects.ts";

/** A rendered object in the place that it has in this cluster. */
export interface Desired extends Placed {
  resource: Resource;
  /** False until a CRD among the same objects has been applied. */
  served: boolean;
}

/** Only the cluster knows which kinds have a namespace. */
export function locate(resources: readonly Resource[], api: Api, defaultNamespace: string): Promise<Desired[]> {
  const defined = resources.flatMap(({ object }) => kindsDefinedBy(placed(object)));
  return Promise.all(resources.map(async (resource) => {
    const { object } = resource;
    const kind = api.kinds.get(groupKind(placed(object).identity)) ?? defined.find((it) => sameType(it, object));
    const namespace = kind?.namespaced === false ? undefined : metadataText(object, "namespace") ?? defaultNamespace;
    const located = withValueAt(object, ["metadata", "namespace"], namespace) as KubeObject;
    return { ...placed(located), resource, served: await serves(api, object) };
  }));
}

/** The objects as they are sent. All that can be seen to be wrong is refused here, before anything changes. */
export function prepare(objects: readonly Desired[], api: Api, set: ApplySet | undefined): Desired[] {
  const defined = objects.flatMap(kindsDefinedBy);
  const seen = new Map<string, Desired>();
  return mapAll(objects, (desired) => {
    const { object, identity, served } = desired;
    const name = formatIdentity(identity);
    if (identity.name === "") {
      fail(`the ${object.kind} has only a generateName, so each apply would make another`, { hint: "Give it a name." });
    }
    if (!served && !defined.some((kind) => sameType(kind, object))) refuseUnserved(object, api);
    const first = seen.get(keyOf(desired));
    if (first) fail(`${name} is defined twice; the first is at ${formatPlace(placeOf(first.resource))}`);
    seen.set(keyOf(desired), desired);
    if (set && keyOf(set.configMap) === keyOf(desired)) {
      fail(`${name} is where nyl records this release`, { hint: "Give the ConfigMap another name." });
    }
    if (setIdOf(object) !== undefined) fail(`${name} sets the label ${PART_OF}`, { hint: "Leave that to nyl." });
    const labelled = withValueAt(withoutStringData(object), ["metadata", "labels", PART_OF], set?.id);
    return { ...desired, object: labelled as KubeObject };
  }, ({ resource }) => placeOf(resource));
}

function refuseUnserved({ apiVersion, kind }: KubeObject, api: Api): never {
  const other = api.kinds.get(groupKind({ group: groupOf(apiVersion), kind }));
  const otherwise = didYouMean(kind, api.kinds.values().map((it) => it.kind)) ??
    "Install its CRD first, or add the CRD to this release.";
  fail(`the cluster does not serve ${kind} in ${apiVersion}`, {
    hint: other ? `It has ${other.apiVersion}.` : otherwise,
  });
}

/** Server-side apply does not track `stringData`: a key that was taken out of it would stay in the Secret for ever. */
function withoutStringData(object: KubeObject): Mapping {
  const { stringData, ...rest } = object;
  if (!isKind(object, "", "Secret") || !isMapping(stringData)) return object;
  const encoded = Object.entries(stringData).map(([key, value]) => {
    if (typeof value !== "string" && value !== null) {
      fail(`stringData.${key} must be text`, { hint: "Put quotes around it." });
    }
    return [key, new TextEncoder().encode(value ?? "").toBase64()];
  });
  return { ...rest, data: { ...isMapping(rest.data) && rest.data, ...Object.fromEntries(encoded) } };
}
