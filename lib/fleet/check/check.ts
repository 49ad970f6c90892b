import { cached } from "../../base/data.ts";
import { type Fault, formatFault, formatPlace } from "../../base/fault.ts";
import { formatIdentity } from "../../manifest/identity.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { Changes } from "../../source/overlay.ts";
import { pluginSource } from "../application.ts";
import { compareFleets } from "../compare.ts";
import { brokenReferences } from "../broken_references.ts";
import type { Preview } from "../preview.ts";
import {
  faultsIn,
  keyInFleet,
  type Owned,
  ownedBy,
  type RenderedMember,
  renderMembers,
  scopeIn,
} from "../render_fleet.ts";
import type { Unit } from "../unit.ts";
import { type Fleet, type Member, type Root, walkFleet } from "../walk.ts";
import { errors, type Finding, warnings } from "./finding.ts";
import { transferFaults, uncoveredReads, unwatched, wideTransfers } from "./path_annotation.ts";
import { renderAgain } from "./second_render.ts";
import { lintsOf } from "./lints.ts";
import { strayManifests } from "./stray_manifests.ts";

export interface Checked {
  findings: Finding[];
  /** How many, the root included. One that is on several clusters counts once. */
  applications: number;
}

/** A unit outlives a change that does not touch it, and so does what was found in it. */
const foundInUnit = new WeakMap<Unit, Promise<Finding[]>>();

/** Everything that is wrong with a fleet, on each of some clusters. With `changes`, deletions are checked too. */
export async function checkFleets(
  preview: Preview,
  clusters: readonly { name?: string; root: Root }[],
  changes?: Changes,
): Promise<Checked> {
  const found = new Map<string, Finding & { only: string[] }>();
  const members: Member[][] = [];
  let complete = true;
  for (const { name = "", root } of clusters) {
    const fleet = await walkFleet(preview, root);
    members.push(fleet.members);
    complete &&= fleet.faults.length === 0;
    const deletions = changes && fleet.faults.length === 0 ? await checkDeletions(preview, root, fleet, changes) : [];
    for (const finding of [...await checkFleet(preview, fleet), ...deletions]) {
      const key = formatFault(finding);
      found.set(key, { ...finding, only: [...new Set([...found.get(key)?.only ?? [], name])] });
    }
  }
  const findings = [...found.values()].map((it) => it.only.length < clusters.length ? it : { ...it, only: undefined });
  // A file may be included on some clusters only.
  const strays = complete ? warnings("not-included", strayManifests(preview.tree, members.flat())) : [];
  return { findings: [...findings, ...strays], applications: new Set(members.flat().map(({ key }) => key)).size };
}

async function checkFleet({ session }: Preview, fleet: Fleet): Promise<Finding[]> {
  const members = await renderMembers(fleet.members, session.log);
  const sound = members.filter(({ faults }) => faults.length === 0);
  const ownFindings = await Promise.all(
    sound.map((it) => cached(foundInUnit, it.unit, () => renderAgain(it, session))),
  );
  const unwanted = fleet.events.filter(({ unwanted }) => unwanted).map(({ file, subject, message }) => (
    { file, message: `an override of ${subject} is ignored: ${message}` }
  ));
  const shortfalls = new Map(
    fleet.events.filter((it) => it.topic === "annotation").map((it) => [it.subject, it.message]),
  );
  return [
    ...errors("render", faultsIn(fleet, members)),
    ...ownFindings.flat(),
    ...errors("owned-twice", ownedTwice(sound)),
    ...errors("not-sent", sound.flatMap(transferFaults)),
    ...errors("not-covered", [...sound.flatMap(uncoveredReads), ...await unwatched(sound, session)]),
    ...warnings("ignored-override", unwanted),
    ...sound.flatMap(({ unit }) => unit.loaded!.context.warnings.flatMap((it) => warnings(it.rule, [it]))),
    ...sound.flatMap(lintsOf),
    ...warnings("wide-transfer", wideTransfers(sound, shortfalls)),
  ];
}

async function checkDeletions(
  preview: Preview,
  root: Root,
  fleet: Fleet,
  changes: Changes,
): Promise<Finding[]> {
  const comparison = await compareFleets(preview, root, Promise.resolve(changes), fleet);
  // No error, or the change that mends a broken base could not be merged.
  const unchecked = comparison.baseFaults.map(({ file, message }) => (
    { file, message: `deletions cannot be checked below this file, which did not render at the base: ${message}` }
  ));
  const broken = await brokenReferences(comparison, preview.session.log);
  return [...errors("still-referenced", broken), ...warnings("base", unchecked)];
}

function ownedTwice(members: RenderedMember[]): Fault[] {
  const scope = scopeIn(members);
  const seen = new Map<string, Owned>();
  return members.flatMap((member) => ownedBy(member, scope)).flatMap((owned): Fault[] => {
    const key = keyInFleet(owned);
    const first = seen.get(key);
    if (!first && !key.endsWith("*")) seen.set(key, owned);
    // The walk has dealt with an Application that manages itself or stands twice.
    if (!first || pluginSource(owned.object)) return [];
    return [{
      ...placeOf(owned),
      message: `${formatIdentity(owned.identity)} belongs to both ${owned.owner.name} and ${first.owner.name} ` +
        `(${formatPlace(placeOf(first))})`,
      hint: "They would undo each other's syncs, and pruning one takes it from both. Keep it in one.",
    }];
  });
}
