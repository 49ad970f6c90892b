// Sends many objects to the API server as Argo CD does, and tells for each whether it was refused.

import { join } from "node:path";
import type { Cluster, KubeObject } from "./cluster.ts";

export type Mode = "client-side" | "server-side";

export interface Applier extends Disposable {
  /** For each object, what was said against it, or "" if it was accepted. */
  apply(objects: KubeObject[], mode: Mode, run: "dry run" | "for real"): Promise<string[]>;
  /** Changes an object or its status, as a controller would. Returns the object. */
  patch(object: KubeObject, patch: KubeObject, subresource?: "/status"): Promise<KubeObject>;
  /** Undefined if the server does not have the kind. */
  isNamespaced(object: KubeObject): Promise<boolean | undefined>;
}

const MOST_AT_ONCE = 64;

export function applierFor(cluster: Cluster): Applier {
  const config = JSON.parse(Deno.readTextFileSync(cluster.kubeconfig));
  const client = Deno.createHttpClient({
    caCerts: [Deno.readTextFileSync(config.clusters[0].cluster["certificate-authority"])],
  });
  const groups = new Map<string, Promise<KubeObject>>();

  async function resourceOf({ apiVersion, kind }: KubeObject): Promise<KubeObject | undefined> {
    const prefix = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    if (!groups.has(prefix)) groups.set(prefix, cluster.api(prefix).catch(() => ({ resources: [] })));
    const resource = (await groups.get(prefix)!).resources.find((it: KubeObject) =>
      it.kind === kind && !it.name.includes("/")
    );
    return resource && { ...resource, prefix };
  }

  /** Returns the object, or the Status of a refusal. */
  async function sendPatch(object: KubeObject, suffix: string, type: string, body: KubeObject): Promise<KubeObject> {
    const { prefix, namespaced, name } = (await resourceOf(object))!;
    const namespace = namespaced ? `/namespaces/${object.metadata.namespace}` : "";
    const response = await fetch(
      `${cluster.url}${prefix}${namespace}/${name}/${encodeURIComponent(object.metadata.name)}${suffix}`,
      {
        client,
        method: "PATCH",
        headers: { "authorization": `Bearer ${config.users[0].user.token}`, "content-type": `application/${type}` },
        body: JSON.stringify(body),
      },
    );
    return await response.json();
  }

  return {
    async apply(objects, mode, run) {
      if (mode === "client-side") return await applyWithKubectl(cluster, objects, run === "dry run");
      // This is all that kubectl does, which would not say which of many objects an error is about.
      const query = `?fieldManager=argocd-controller&force=true${run === "dry run" ? "&dryRun=All" : ""}`;
      const refusals: string[] = [];
      for (const object of objects) {
        const answer = await sendPatch(object, query, "apply-patch+yaml", object);
        refusals.push(answer.kind === "Status" ? answer.message : "");
      }
      return refusals;
    },
    async patch(object, patch, subresource) {
      const answer = await sendPatch(object, subresource ?? "", "merge-patch+json", patch);
      if (answer.kind === "Status") throw new Error(answer.message);
      return answer;
    },
    isNamespaced: async (object) => (await resourceOf(object))?.namespaced,
    [Symbol.dispose]: () => client.close(),
  };
}

async function applyWithKubectl(cluster: Cluster, objects: KubeObject[], isDryRun: boolean): Promise<string[]> {
  const refusals = objects.length <= MOST_AT_ONCE ? await runKubectl(cluster, objects, isDryRun) : undefined;
  if (refusals) return refusals;
  // kubectl crashes on some objects as it makes their patch, and says nothing of the others then.
  if (objects.length === 1) return ["kubectl failed without naming the file"];
  const middle = objects.length >> 1;
  const first = await applyWithKubectl(cluster, objects.slice(0, middle), isDryRun);
  return [...first, ...await applyWithKubectl(cluster, objects.slice(middle), isDryRun)];
}

/** Undefined unless kubectl has accounted for every object. */
async function runKubectl(cluster: Cluster, objects: KubeObject[], isDryRun: boolean): Promise<string[] | undefined> {
  const dir = await Deno.makeTempDir({ prefix: "nyl-mutants-" });
  // With two failures or more, kubectl names the file of each.
  const refused = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: 1 };
  const all = [...objects, refused, refused];
  all.forEach((object, index) => Deno.writeTextFileSync(join(dir, `${index}.json`), JSON.stringify(object)));
  // Argo CD does not ask the server to be strict about unknown fields.
  const args = ["apply", "--validate=false", ...isDryRun ? ["--dry-run=server"] : [], "-f", dir];
  const output = await new Deno.Command("kubectl", { args, env: cluster.env }).output();
  await Deno.remove(dir, { recursive: true });

  const [accepted, said] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  const lines = Map.groupBy(said.split(/\n|(?=unable to decode)/), (line) => Number(/\/(\d+)\.json"/.exec(line)?.[1]));
  const refusals = all.map((_, index) => lines.get(index)?.join("\n") ?? "");
  const isComplete = refusals.filter((it) => it === "").length === accepted.split("\n").length - 1;
  return isComplete ? refusals.slice(0, objects.length) : undefined;
}
