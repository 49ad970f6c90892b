// Which objects take data with them when they are deleted.

import { listAt, textAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { isKind } from "../manifest/identity.ts";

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
  if (isKind(object, "apps", "StatefulSet")) {
    const deletesClaims = textAt(object, ["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"]) === "Delete";
    const hasClaims = listAt(object, ["spec", "volumeClaimTemplates"]).length > 0;
    return deletesClaims && hasClaims ? "its volume claims go with it" : undefined;
  }
  const kind = identity.group === "" ? identity.kind : `${identity.kind}.${identity.group}`;
  return BUILT_IN.get(kind) ?? (moreKinds.includes(kind) ? ITS_DATA : undefined);
}
