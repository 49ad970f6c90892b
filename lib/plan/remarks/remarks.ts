// What a reviewer should know of a change, although it stops no merge.

import { textAt } from "../../base/data.ts";
import type { Rendered } from "../../fleet/member_result.ts";
import type { Owned } from "../../fleet/objects.ts";
import type { TemplateJob } from "../../helm/job.ts";
import { formatIdentity } from "../../manifest/identity.ts";
import { type KubeObject, placeOf } from "../../manifest/resource.ts";
import type { Rule } from "../../project/rules.ts";
import type { Finding } from "../../report/finding.ts";
import type { Neighbours } from "../neighbours.ts";
import type { Outcome } from "../outcome.ts";
import type { Sync } from "../syncs.ts";
import { chartUpgrades } from "./charts.ts";
import { majorChanges, majorImageVersion, type Versions } from "./major_version.ts";
import { notRestarted } from "./not_restarted.ts";
import { privilegedPod } from "./privileged_pod.ts";
import { scaleToZero } from "./scale_to_zero.ts";
import { widerRbac } from "./wider_rbac.ts";

/** Each says what an object does that the live one did not, in words that go on from the object's name. */
const OF_ONE_OBJECT: [Rule, (base: KubeObject | undefined, head: KubeObject) => string | undefined][] = [
  ["major-version", majorImageVersion],
  ["scale-to-zero", scaleToZero],
  ["wider-rbac", widerRbac],
  ["privileged-pod", privilegedPod],
];

export async function remarksOn(syncs: readonly Sync[], neighbours: Neighbours): Promise<Finding[]> {
  const remarks = syncs.flatMap(({ outcomes }) => outcomes).flatMap(remarksOnObject);
  for (const sync of syncs) remarks.push(...await remarksOnCharts(sync));
  return [...remarks, ...await notRestarted(syncs, neighbours)];
}

function remarksOnObject({ target, live, effect }: Outcome): Finding[] {
  if (effect === undefined || effect === "delete" || effect === "keep") return [];
  return OF_ONE_OBJECT.flatMap(([rule, describe]): Finding[] => {
    const what = describe(live?.object, target.object);
    if (what === undefined) return [];
    const message = `${formatIdentity(target.identity)} ${what}`;
    const about = { application: target.owner.name, object: target.identity };
    return [{ ...placeOf(target), ...about, rule, severity: "notice", message }];
  });
}

async function remarksOnCharts({ diff: { sides }, base, head }: Sync): Promise<Finding[]> {
  if (!sides.base || !sides.head) return [];
  const upgrades = await chartUpgrades(helmJobsOf(sides.base), helmJobsOf(sides.head));
  const majors = new Set([
    ...upgrades.flatMap(({ versions }) => majorChanges(versions.base, versions.head)),
    ...majorChanges(labelledCharts(base), labelledCharts(head)),
  ]);
  const about = { severity: "notice", application: sides.head.member.name } as const;
  return [
    ...[...majors].map((change): Finding => (
      {
        ...about,
        rule: "major-version",
        message: `${about.application} changes the major version of the chart ${change}`,
      }
    )),
    ...upgrades.filter(({ removedValues }) => removedValues.length > 0).map(({ name, removedValues }): Finding => ({
      ...about,
      rule: "removed-value",
      message: `the chart ${name} no longer has values that are set for it: ${removedValues.join(", ")}`,
      hint: "Look for their new names in the chart's release notes.",
    })),
  ];
}

function helmJobsOf({ bySource }: Rendered): TemplateJob[] {
  return bySource.flatMap(({ helmJobs }) => helmJobs);
}

/** A chart that Kustomize renders shows only in the label that charts usually put on their objects. */
function labelledCharts(objects: readonly Owned[]): Versions {
  return new Map(objects.flatMap(({ object }): [string, string][] => {
    const label = /^(.+?)-(v?\d+\.\d+\.\d+.*)$/.exec(textAt(object, ["metadata", "labels", "helm.sh/chart"]) ?? "");
    return label ? [[label[1], label[2]]] : [];
  }));
}
