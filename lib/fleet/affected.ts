import { failIfAny } from "../base/fault.ts";
import { touchedBy } from "../source/tree.ts";
import { changedInputs, type Comparison, isRedefined, type Pair } from "./compare.ts";
import { changedSecretKeys } from "./secrets.ts";
import type { Fleet, Member } from "./walk.ts";

export interface Affected {
  name: string;
  reason: "added" | "removed" | "input" | "application" | "parent";
  /** The changed paths that it reads. */
  paths: string[];
  secretKeys?: string[];
}

/** With both states in view. */
export function affectedBetween({ changed, baseFaults, affected }: Comparison): Affected[] {
  return affected.map((pair: Pair): Affected => {
    const members = [pair.before, pair.after].filter((member) => member !== undefined);
    const paths = changedInputs(changed, members.flatMap(({ unit }) => unit.local ? unit.reads() : []));
    const secretKeys = changedSecretKeys(pair);
    // A parent that did not render then hid its children, which therefore only seem to be new.
    const missing = !pair.after ? "removed" : baseFaults.length > 0 ? "parent" : "added";
    const reason = members.length === 1 ? missing : paths.length === 0 && isRedefined(pair) ? "application" : "input";
    return { name: members.at(-1)!.name, reason, paths, ...secretKeys.length > 0 && { secretKeys } };
  });
}

/** Knowing only which paths changed, and so assuming the worst of each. */
export function affectedByPaths(fleet: Fleet, changed: readonly string[]): Affected[] {
  failIfAny(fleet.faults);
  const touched = touchedBy(changed);
  const redefining = new Set<Member | undefined>();
  return fleet.members.flatMap((member): Affected[] => {
    const { name, unit, parent } = member;
    const reads = unit.local ? [...unit.reads(), ...unit.ownReads] : [];
    // A change to a generator's own file may change every Application below it.
    if (redefining.has(parent) || (unit.local && touched(unit.ownReads))) {
      redefining.add(member);
    }
    if (touched(reads)) return [{ name, reason: "input", paths: changedInputs(changed, reads) }];
    return redefining.has(parent) ? [{ name, reason: "parent", paths: [] }] : [];
  });
}
