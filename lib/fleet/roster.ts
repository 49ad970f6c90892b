import { cached } from "../base/data.ts";
import { fail, type Fault, formatPlace } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { emitJson } from "../manifest/emit.ts";
import { placeOf } from "../manifest/resource.ts";
import type { Duplicate } from "./fleet.ts";
import { ancestorsOf, type Child, isParent, mainSource, type Member } from "./member.ts";

/** The Applications and ApplicationSets that a walk has met, with a unique key for each. */
export class Roster {
  readonly members: Child[] = [];
  readonly duplicates: Duplicate[] = [];
  /** Every definition of each cluster, namespace and name. */
  readonly #definitions = new Map<string, Child[]>();

  /** Adds a child, and returns it as a member. Returns nothing for one that is a member already. */
  add(child: Child): Child | undefined {
    refuseEndlessChain(child);
    const earlier = cached(this.#definitions, child.key, () => []);
    if (earlier.some((it) => isMetAgain(it, child))) return undefined;
    const member = earlier.length === 0 ? child : { ...child, key: `${child.key} (${earlier.length + 1})` };
    const isCopy = earlier.some((it) => isDefinedAlike(it, child));
    if (earlier.length > 0) this.duplicates.push({ member, fault: definedTwice(child, earlier[0]) });
    earlier.push(member);
    if (isCopy) return undefined;
    this.members.push(member);
    return member;
  }
}

/** Whether the second is no other definition: an Application may manage itself, or a file that the root holds too. */
function isMetAgain(first: Child, second: Child): boolean {
  if (ancestorsOf(second).includes(first)) return true;
  const isSameFile = first.resource.document.source.file === second.resource.document.source.file;
  return first.parent.kind === "root" && second.parent.kind !== "root" && isSameFile && isDefinedAlike(first, second);
}

function isDefinedAlike(first: Child, second: Child): boolean {
  return emitJson(first.resource.object) === emitJson(second.resource.object);
}

function definedTwice({ name, resource }: Child, first: Child): Fault {
  const firstPlace = formatPlace(placeOf(first.resource));
  return {
    ...placeOf(resource),
    message: `the Application "${name}" is defined twice; the first is at ${firstPlace}`,
    hint: resource.clashHint,
  };
}

/** A chart that prints Applications of itself, each under a new name, would be followed for ever. */
function refuseEndlessChain(child: Child): void {
  if (child.kind === "set" || !isParent(child)) return;
  const { repository, path } = mainSource(child).inputs;
  const hasSameSource = (member: Member): boolean =>
    member.kind !== "set" &&
    member.sources.some(({ inputs }) => inputs.path === path && inputs.repository === repository);
  const chain = [child, ...ancestorsOf(child)].reverse();
  if (chain.filter(hasSameSource).length <= LIMITS.levelsOfOneSource) return;
  fail(
    `Applications deploy this source at more than ${LIMITS.levelsOfOneSource} levels: ${
      chain.map(({ name }) => name).join(" -> ")
    }`,
    {
      file: path,
      hint: "Argo CD would go on creating Applications. Let the source print none at the last level.",
    },
  );
}
