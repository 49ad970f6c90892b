// Tries manifests and their mutants on the real API server, as creations and as updates, in both apply modes.

import assert from "node:assert/strict";
import { definitionsAmong } from "../../../lib/schema/custom.ts";
import { isCertain } from "../../../lib/schema/fault.ts";
import table from "../../../lib/schema/kubernetes.json" with { type: "json" };
import type { Objection } from "../../../lib/schema/objection.ts";
import { reviewObject, reviewUpdate } from "../../../lib/schema/review.ts";
import { type Applier, applierFor, type Mode } from "./applier.ts";
import { type Cluster, type KubeObject, startCluster } from "./cluster.ts";
import type { Mutant } from "./mutations.ts";

export interface Trial extends Mutant {
  mode: Mode;
  operation: "create" | "update";
  /** What the server said against it, or "". */
  refusal: string;
}

/** Once objects of these groups exist, they get in the way of others. So they come last. */
const INTRUSIVE = ["apiregistration.k8s.io/v1", "admissionregistration.k8s.io/v1"];

/**
 * `crds` are installed first. `mutate` is given the manifests that the server accepts, each in a namespace of its own
 * so that a quota or a LimitRange among them touches no other.
 */
export async function tryOnServer(
  manifests: KubeObject[],
  crds: KubeObject[],
  mutate: (sound: KubeObject[]) => Mutant[],
): Promise<Trial[]> {
  const trials: Trial[] = [];
  let mutants: Mutant[] | undefined;
  for (const mode of ["client-side", "server-side"] as const) {
    await using cluster = await startCluster();
    assert.equal((await cluster.api("/version")).gitVersion, `v${table.version}`, "Run scripts/schemas.ts.");
    using applier = applierFor(cluster);
    const originals = await prepare(cluster, applier, manifests, crds);
    const attempt = async (candidates: Mutant[], operation: Trial["operation"]): Promise<Trial[]> => {
      const refusals = await applier.apply(candidates.map(({ object }) => object), mode, "dry run");
      const tried = candidates.map((mutant, index) => ({ ...mutant, mode, operation, refusal: refusals[index] }));
      trials.push(...tried);
      return tried;
    };

    const unchanged = await attempt(originals.map((it) => ({ original: it, object: it, change: "none" })), "create");
    mutants ??= mutate(unchanged.filter(({ refusal }) => refusal === "").map(({ object }) => object));
    await attempt(mutants, "create");
    const rounds = Map.groupBy(mutants, ({ original }) => INTRUSIVE.indexOf(original.apiVersion));
    for (const [, round] of [...rounds].sort(([a], [b]) => a - b)) {
      const live = await deploy(applier, [...new Set(round.map(({ original }) => original))], mode);
      await attempt(round.filter(({ original }) => live.has(original)), "update");
    }
  }
  return trials;
}

async function prepare(
  cluster: Cluster,
  applier: Applier,
  manifests: KubeObject[],
  crds: KubeObject[],
): Promise<KubeObject[]> {
  if (crds.length > 0) {
    await cluster.apply(crds);
    await cluster.kubectl(["wait", "--for=condition=Established", "--timeout=5m", "crds", "--all"]);
  }
  const placed: KubeObject[] = [];
  for (const [index, object] of manifests.entries()) {
    const isNamespaced = await applier.isNamespaced(object);
    if (isNamespaced === undefined) continue;
    placed.push(isNamespaced ? { ...object, metadata: { ...object.metadata, namespace: `n${index}` } } : object);
  }
  const names = placed.map(({ metadata }) => metadata.namespace).filter((name) => /^n\d+$/.test(name));
  await applier.apply(
    names.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
    "server-side",
    "for real",
  );
  return placed;
}

/** Creates objects, and binds the claims among them as a cluster would. Returns those that the server took. */
export async function deploy(applier: Applier, objects: KubeObject[], mode: Mode): Promise<Set<KubeObject>> {
  const refusals = await applier.apply(objects, mode, "for real");
  const live = objects.filter((_, index) => refusals[index] === "");
  for (const claim of live.filter(({ kind }) => kind === "PersistentVolumeClaim")) {
    const annotated = claim.metadata.annotations?.["volume.beta.kubernetes.io/storage-class"];
    const { spec } = await applier.patch(claim, { spec: { volumeName: claim.spec.volumeName || "provisioned" } });
    const storageClassName = spec.storageClassName ?? annotated ?? "standard";
    const storageClass = {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: storageClassName },
    };
    if (
      storageClassName &&
      !live.some(({ kind, metadata }) => kind === "StorageClass" && metadata.name === storageClassName)
    ) {
      await applier.apply(
        [{ ...storageClass, provisioner: "example.com/disk", allowVolumeExpansion: true }],
        "server-side",
        "for real",
      );
    }
    await applier.patch(claim, { spec: { storageClassName } });
    await applier.patch(claim, { status: { phase: "Bound", capacity: claim.spec.resources.requests } }, "/status");
  }
  return new Set(live);
}

export interface Outcome extends Trial {
  /** What nyl is certain of. */
  errors: Objection[];
  uncheckedRules: number;
}

/** What nyl says to each trial, when it knows the server's version and its CRDs. */
export async function withPredictions(trials: Trial[], crds: KubeObject[]): Promise<Outcome[]> {
  const definitions = definitionsAmong(crds);
  const kubeVersion = table.version;
  const outcomes: Outcome[] = [];
  for (const trial of trials) {
    const request = { mode: trial.mode, definitions, capabilities: () => ({ kubeVersion }) };
    const own = await reviewObject(trial.object, request);
    const update = trial.operation === "update" ? await reviewUpdate(trial.original, trial.object, request) : undefined;
    const tolerated = update?.tolerated.map(({ message }) => message) ?? [];
    const objections = [
      ...own.objections.filter(({ message }) => !tolerated.includes(message)),
      ...update?.objections ?? [],
    ];
    outcomes.push({
      ...trial,
      errors: objections.filter((objection) => isCertain(objection, { kubeVersion })),
      uncheckedRules: own.uncheckedRules + (update?.uncheckedRules ?? 0),
    });
  }
  return outcomes;
}
