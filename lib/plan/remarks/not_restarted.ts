// A pod reads its environment, and a file that is mounted by `subPath`, only when it starts.

import { cached, listAt, own, textAt, valueAt } from "../../base/data.ts";
import { keyInFleet, type Owned } from "../../fleet/objects.ts";
import { findFields } from "../../manifest/fields.ts";
import { formatIdentity } from "../../manifest/identity.ts";
import { CONFIG_FIELDS, containersOf, nameIn, podSpecOf } from "../../manifest/pods.ts";
import { type KubeObject, placeOf } from "../../manifest/resource.ts";
import type { Finding } from "../../report/finding.ts";
import type { Neighbours } from "../neighbours.ts";
import { hasPods, rollsOut } from "../restarts.ts";
import type { Sync } from "../syncs.ts";

/** A ConfigMap or Secret, with the keys whose values change. */
interface Edited {
  config: Owned;
  keys: string[];
}

/**
 * The workloads that keep running with the old content of a ConfigMap or Secret. They are looked for in its own
 * Application, and in the rest of the cluster only if that Application has no workload.
 */
export async function notRestarted(syncs: readonly Sync[], neighbours: Neighbours): Promise<Finding[]> {
  const outcomes = syncs.flatMap((sync) => sync.outcomes);
  const fresh = outcomes.filter(({ restarts, effect }) => restarts || effect === "create");
  const starting = new Set(fresh.map(({ target }) => keyInFleet(target)));
  const indexes = new Map<readonly Owned[], Map<string, Owned[]>>();
  const findings: Finding[] = [];
  for (const sync of syncs) {
    const hasWorkloads = sync.head.some(({ object }) => podSpecOf(object) !== undefined);
    for (const edited of editedIn(sync)) {
      const { config } = edited;
      const { kind, namespace, name } = config.identity;
      const objects = hasWorkloads ? sync.head : await neighbours.objectsOn(config.owner.cluster.id);
      const users = cached(indexes, objects, () => workloadsByReference(objects)).get(`${kind} ${namespace}/${name}`) ??
        [];
      const stale = users.filter((it) => !starting.has(keyInFleet(it)) && keepsOldContent(it.object, edited));
      findings.push(...stale.map((workload) => findingOf(config, workload)));
    }
  }
  return findings;
}

function editedIn({ outcomes }: Sync): Edited[] {
  return outcomes.flatMap(({ target, live, effect }) => {
    const isConfig = target.identity.group === "" && ["ConfigMap", "Secret"].includes(target.identity.kind);
    if (!isConfig || !live || (effect !== "update" && effect !== "replace")) return [];
    const [base, head] = [contentOf(live.object), contentOf(target.object)];
    const keys = [...new Set([...base.keys(), ...head.keys()])].filter((key) => base.get(key) !== head.get(key));
    return keys.length > 0 ? [{ config: target, keys }] : [];
  });
}

function contentOf(config: KubeObject): Map<string, unknown> {
  return new Map(["data", "binaryData", "stringData"].flatMap((field) => Object.entries(own(config, field) ?? {})));
}

function workloadsByReference(objects: readonly Owned[]): Map<string, Owned[]> {
  const index = new Map<string, Owned[]>();
  for (const workload of objects.filter(({ object }) => podSpecOf(object) !== undefined)) {
    for (const config of new Set(configsUsedBy(workload))) cached(index, config, () => []).push(workload);
  }
  return index;
}

/** Optional ones too, which a deletion guard leaves out. */
function configsUsedBy({ object, identity: { namespace } }: Owned): string[] {
  return Object.entries(CONFIG_FIELDS).flatMap(([kind, fields]) =>
    fields.flatMap((field) => findFields(podSpecOf(object), field))
      .map(({ value }) => `${kind} ${namespace}/${nameIn(value)}`)
  );
}

function keepsOldContent(workload: KubeObject, edited: Edited): boolean {
  if (!rollsOut(workload) || !hasPods(workload) || isReloaded(workload)) return false;
  return containersOf(workload).some((container) => readsAtStart(container, workload, edited));
}

/** Stakater's Reloader restarts a workload that has one of its annotations. */
function isReloaded(workload: KubeObject): boolean {
  return [["metadata"], ["spec", "template", "metadata"]]
    .flatMap((path) => Object.keys(valueAt(workload, [...path, "annotations"]) ?? {}))
    .some((key) => key.includes("reloader.stakater.com/"));
}

function readsAtStart(container: unknown, workload: KubeObject, { config: { identity }, keys }: Edited): boolean {
  const field = identity.kind === "Secret" ? "secret" : "configMap";
  const namesIt = (reference: unknown): boolean => nameIn(reference) === identity.name;
  const volumes = listAt(podSpecOf(workload), ["volumes"]).filter((volume) => namesIt(own(volume, field)));

  const asVariable = (variable: unknown): boolean => {
    const reference = valueAt(variable, ["valueFrom", `${field}KeyRef`]);
    return namesIt(reference) && keys.includes(String(own(reference, "key")));
  };
  const asFile = (mount: unknown): boolean => {
    const subPath = textAt(mount, ["subPath"]);
    const volume = volumes.find((it) => own(it, "name") === own(mount, "name"));
    const item = listAt(volume, [field, "items"]).find((it) => own(it, "path") === subPath);
    return volume !== undefined && keys.includes(textAt(item, ["key"]) ?? subPath ?? "");
  };
  return listAt(container, ["envFrom"]).some((source) => namesIt(own(source, `${field}Ref`))) ||
    listAt(container, ["env"]).some(asVariable) || listAt(container, ["volumeMounts"]).some(asFile);
}

function findingOf(config: Owned, workload: Owned): Finding {
  return {
    ...placeOf(config),
    rule: "not-restarted",
    severity: "notice",
    message: `${formatIdentity(config.identity)} changes, but ${formatIdentity(workload.identity)} reads it only at ` +
      "start, and does not restart",
    hint: "Restart it after the sync, or put a hash of the content into its pod template.",
    application: workload.owner.name,
    object: workload.identity,
  };
}
