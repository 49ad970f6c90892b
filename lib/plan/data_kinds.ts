// Which objects take data with them when they are deleted.

import { listAt, textAt, valueAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { isKind } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";

const ITS_DATA = "its data may go with it";

/** For each kind, as kubectl writes it, what its deletion puts at stake. */
const BUILT_IN = new Map([
  ["PersistentVolumeClaim", ITS_DATA],
  ["PersistentVolume", ITS_DATA],
  ["Namespace", "all that is in it goes with it"],
  ["CustomResourceDefinition.apiextensions.k8s.io", "all objects of its kind go with it"],
  ["Cluster.postgresql.cnpg.io", ITS_DATA],
  ["Elasticsearch.elasticsearch.k8s.elastic.co", ITS_DATA],
  ["Kafka.kafka.strimzi.io", ITS_DATA],
  ["KafkaTopic.kafka.strimzi.io", ITS_DATA],
  ["ObjectBucketClaim.objectbucket.io", ITS_DATA],
  ["postgresql.acid.zalan.do", ITS_DATA],
  ["PostgresCluster.postgres-operator.crunchydata.com", ITS_DATA],
  ["RabbitmqCluster.rabbitmq.com", ITS_DATA],
  ["VolumeSnapshot.snapshot.storage.k8s.io", ITS_DATA],
]);

/** What is at stake when an object is deleted, as a clause. `moreKinds` are those that nyl.toml adds. */
export function dataAtStake({ object, identity }: Placed, moreKinds: readonly string[]): string | undefined {
  if (deletesClaims(object, "whenDeleted")) return "its volume claims go with it";
  const kind = identity.group === "" ? identity.kind : `${identity.kind}.${identity.group}`;
  return BUILT_IN.get(kind) ?? (moreKinds.includes(kind) ? ITS_DATA : undefined);
}

/** Whether an update scales a StatefulSet down that deletes the claims of the pods that go. */
export function deletesClaimsByScaling(live: KubeObject, head: KubeObject): boolean {
  const replicasOf = (object: KubeObject): number => Number(valueAt(object, ["spec", "replicas"]) ?? 1);
  // Without a number in Git, something else sets it, such as an autoscaler.
  const isScaledDown = valueAt(head, ["spec", "replicas"]) !== undefined && replicasOf(head) < replicasOf(live);
  return isScaledDown && deletesClaims(head, "whenScaled");
}

function deletesClaims(object: KubeObject, when: "whenDeleted" | "whenScaled"): boolean {
  return isKind(object, "apps", "StatefulSet") && listAt(object, ["spec", "volumeClaimTemplates"]).length > 0 &&
    textAt(object, ["spec", "persistentVolumeClaimRetentionPolicy", when]) === "Delete";
}
