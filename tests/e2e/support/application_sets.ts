import type { Cluster, KubeObject } from "./cluster.ts";

/** An Application without what the API server and the controller's ownership add. */
export function declaredPart({ metadata: { name, namespace, labels, annotations, finalizers }, spec }: KubeObject) {
  return JSON.parse(JSON.stringify({ metadata: { name, namespace, labels, annotations, finalizers }, spec }));
}

export function sortedByName(objects: KubeObject[]): KubeObject[] {
  return objects.toSorted((a, b) => a.metadata.name < b.metadata.name ? -1 : 1);
}

/** What the running controller makes of each set, by name: its Applications, or the error that it reports. */
export async function expandInArgoCd(
  cluster: Cluster,
  sets: KubeObject[],
): Promise<Record<string, KubeObject[] | string>> {
  const list = async (kind: string): Promise<KubeObject[]> =>
    (await cluster.api(`/apis/argoproj.io/v1alpha1/namespaces/argocd/${kind}`)).items;
  const errorOf = (set: KubeObject) => set.status?.conditions?.find((it: KubeObject) => it.type === "ErrorOccurred");
  const stream = sets.map((set) => JSON.stringify(set)).join("\n");
  await cluster.kubectl(["create", "--validate=false", "--namespace=argocd", "--filename=-"], stream);
  const reconciled = await cluster.waitFor("every ApplicationSet", async () => {
    const all = await list("applicationsets");
    const waiting = all.filter((set) => !errorOf(set));
    if (waiting.length > 0) throw new Error(`Not reconciled: ${waiting.map((set) => set.metadata.name).join(", ")}`);
    return all;
  }, { intervalMs: 500 });
  const owned = Map.groupBy(await list("applications"), (it) => it.metadata.ownerReferences[0].name);
  return Object.fromEntries(reconciled.map((set) => [
    set.metadata.name,
    errorOf(set).status === "True"
      ? errorOf(set).message
      : sortedByName(owned.get(set.metadata.name) ?? []).map(declaredPart),
  ]));
}
