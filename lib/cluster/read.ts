import type { Placed } from "../manager/controller.ts";
import { groupOf } from "../manifest/identity.ts";
import { type Api, type ApiKind, groupKind } from "./api.ts";
import { type Kubectl, objectsOf } from "./kubectl.ts";
import { keyOf, placed, referenceTo } from "./objects.ts";

const AS_JSON = ["--output=json", "--show-managed-fields"];
/** Up to here a request for each object is cheaper than lists, which bring every neighbour along. */
const MAX_READ_BY_NAME = 20;
/** Past this, one call for the whole cluster is cheaper than one for each namespace. */
const MAX_NAMESPACE_CALLS = 2;

/** The objects of some kinds that are cluster-scoped or in `namespaces`, with one request for each kind. */
export async function listObjects(
  kubectl: Kubectl,
  kinds: readonly ApiKind[],
  namespaces: readonly string[] | "all",
  selector?: string,
): Promise<Placed[]> {
  const list = async (some: readonly ApiKind[], where: string): Promise<Placed[]> => {
    if (some.length === 0) return [];
    const types = [...new Set(some.map(typeArgument))].join(",");
    const result = await kubectl.run(["get", types, where, ...AS_JSON, ...selector ? [`--selector=${selector}`] : []]);
    return objectsOf(result, "list objects in the cluster").map(placed);
  };
  const everywhere = (): Promise<Placed[]> => list(kinds, "--all-namespaces");
  if (namespaces === "all" || namespaces.length === 0) return await everywhere();

  const namespaced = kinds.filter((kind) => kind.namespaced);
  const inEach = async (): Promise<Placed[]> =>
    (await Promise.all(namespaces.map((it, index) => list(index === 0 ? kinds : namespaced, `--namespace=${it}`))))
      .flat();
  if (namespaces.length <= MAX_NAMESPACE_CALLS) return await inEach();
  const wanted = new Set(["", ...namespaces]);
  // A tenant may read its own namespaces, but not the whole cluster.
  return await everywhere().then((all) => all.filter(({ identity }) => wanted.has(identity.namespace)), inEach);
}

/** Spelt in full, so that no short name or kind of another group can stand in. */
function typeArgument({ plural, apiVersion }: ApiKind): string {
  return `${plural}.${apiVersion.split("/").at(-1)}.${groupOf(apiVersion)}`;
}

/** Those of `wanted` that exist, each in the API version that was asked for, which the cluster has to serve. */
export async function readObjects(kubectl: Kubectl, api: Api, wanted: readonly Placed[]): Promise<Placed[]> {
  if (wanted.length === 0) return [];
  if (wanted.length <= MAX_READ_BY_NAME) {
    const result = await kubectl.run(["get", "--ignore-not-found", ...AS_JSON], wanted.map(referenceTo));
    return objectsOf(result, "read objects in the cluster").map(placed);
  }
  const kinds = wanted.map(({ identity, object: { apiVersion } }) => (
    { ...api.kinds.get(groupKind(identity))!, apiVersion }
  ));
  const versions = new Map(wanted.map((it) => [keyOf(it), it.object.apiVersion]));
  const listed = await listObjects(kubectl, kinds, namespacesOf(wanted));
  return listed.filter((it) => versions.get(keyOf(it)) === it.object.apiVersion);
}

export function namespacesOf(objects: readonly Placed[]): string[] {
  return [...new Set(objects.map(({ identity }) => identity.namespace))].filter((name) => name !== "");
}
