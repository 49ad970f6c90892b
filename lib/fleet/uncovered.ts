// A profile may need a name that only a real cluster would define, such as `env.NYL_REGION`. That is no error in the
// repository. The Applications that need the name are left out of the profile, which is then said not to be covered.

import type { Fault } from "../base/fault.ts";
import { plural } from "../base/text.ts";
import type { Fleet } from "./fleet.ts";
import { ancestorsOf, knownFaults, type Member } from "./member.ts";
import type { ProfileRun } from "./profiles.ts";

/** Whether a fault says only that a name is undefined which a cluster that uses the profile would define. */
export function needsCluster({ mayLack }: ProfileRun, { undefinedIn }: Fault): boolean {
  return undefinedIn !== undefined && mayLack.includes(undefinedIn);
}

/** The part of a fleet that one profile does not cover. */
export interface Uncovered {
  /** The members that do not load without a cluster's names. Nothing is known of what they would hold. */
  readonly members: ReadonlySet<Member>;
  readonly faults: Fault[];
}

export function uncoveredIn(run: ProfileRun, fleet: Fleet): Uncovered {
  const isUncovered = (member: Member): boolean => {
    const faults = knownFaults(member);
    return faults.length > 0 && faults.every((fault) => needsCluster(run, fault));
  };
  const members = run.mayLack.length > 0 ? fleet.members.filter(isUncovered) : [];
  return { members: new Set(members), faults: members.flatMap(knownFaults) };
}

/** Whether a member is not covered, or lies below one that is not. */
export function isLeftOut({ members }: Uncovered, member: Member): boolean {
  return members.size > 0 && [member, ...ancestorsOf(member)].some((it) => members.has(it));
}

/** What to say of a profile in which some files did not render for want of a cluster's names. */
export function notCovered({ profile }: ProfileRun, faults: readonly Fault[]): Fault & { hint: string } {
  const [{ file, line, message, undefinedIn }] = faults;
  const others = new Set(faults.map((it) => it.file)).size - 1;
  const where = others > 0 ? `here and in ${plural(others, "more file")}` : "here";
  const hint = undefinedIn === "env"
    ? "Give each cluster's variables with --env-file."
    : "If a cluster uses this profile, choose it with --profile.";
  return { file, line, message: `the profile ${profile} is not covered ${where}: ${message}`, hint };
}
