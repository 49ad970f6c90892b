import { cascades } from "../argocd/cascade.ts";
import { failIfAny, Failure, formatPlace } from "../base/fault.ts";
import type { Log } from "../base/log.ts";
import { compareObjects } from "../report/compare.ts";
import type { Report, Section } from "../report/report.ts";
import type { Comparison, Pair } from "./compare.ts";
import { brokenReferences } from "./broken_references.ts";
import { ownedBy, type RenderedMember, renderMembers, scopeIn } from "./render_fleet.ts";
import { secretNotes } from "./secrets.ts";
import type { Member } from "./walk.ts";

const ORDER: Section["status"][] = ["removed", "renamed", "added", "changed"];

/** What changes in the rendered fleet. Only the affected Applications are rendered. */
export async function diffFleets(comparison: Comparison, revision: string, log: Log): Promise<Report> {
  const { baseFaults, affected } = comparison;
  if (baseFaults.length > 0) {
    throw new Failure(baseFaults.map((fault) => ({ ...fault, message: `at ${revision}: ${fault.message}` })));
  }
  const [earlier, current] = await Promise.all([
    renderMembers(affected.flatMap((pair) => pair.before ?? []), log),
    renderMembers(affected.flatMap((pair) => pair.after ?? []), log),
  ]);
  failIfAny(current.flatMap(({ faults }) => faults));

  const scope = scopeIn([...earlier, ...current]);
  const [was, is] = [earlier, current].map((members) => new Map(members.map((member) => [member.key, member])));
  const successors = new Map(affected.flatMap(({ before, after }) => before ? [] : [[sourceOf(after!), after!]]));

  const sections = affected.flatMap((pair): Section[] => {
    const { key, name } = pair.after ?? pair.before!;
    const [old, now] = [was.get(key), is.get(key)];
    const objects = (member: RenderedMember | undefined): ReturnType<typeof ownedBy> =>
      member ? ownedBy(member, scope) : [];
    const changes = compareObjects(...withoutShared(objects(old), objects(now)));
    const successor = now ? undefined : successors.get(sourceOf(old!));
    const notes = [
      ...now ? [] : removalNotes(old!, successor),
      ...old?.faults.slice(0, 1).map(({ message }) => `At ${revision} it did not render (${message}).`) ?? [],
      ...moveNotes(pair),
      ...secretNotes(pair),
    ];
    const status = !old ? "added" : now ? "changed" : successor ? "renamed" : "removed";
    return status === "changed" && changes.length + notes.length === 0 ? [] : [{ title: name, status, notes, changes }];
  });
  return {
    sections: sections.sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status)),
    warnings: (await brokenReferences(comparison, log)).map((fault) => `${formatPlace(fault)}: ${fault.message}`),
  };
}

/** A generator hands out the very same objects for the releases that did not change. */
function withoutShared<T extends { object: unknown }>(a: T[], b: T[]): [T[], T[]] {
  const [inA, inB] = [a, b].map((list) => new Set(list.map(({ object }) => object)));
  return [a.filter(({ object }) => !inB.has(object)), b.filter(({ object }) => !inA.has(object))];
}

function sourceOf({ cluster, unit }: Member): string {
  return `${cluster}\0${unit.invocation.file}`;
}

function removalNotes({ application }: Member, successor: Member | undefined): string[] {
  const renamed = successor ? [`It becomes ${successor.name}; to Argo CD that is a removal and an addition.`] : [];
  if (cascades(application!.object)) {
    return [...renamed, "Its workloads are DELETED with it: it has Argo CD's resources finalizer."];
  }
  const fate = successor ? `for ${successor.name} to take over where it has the same objects` : "managed by nobody";
  return [...renamed, `Its workloads stay in the cluster, ${fate}: it has no resources finalizer.`];
}

function moveNotes({ before, after }: Pair): string[] {
  if (!before || !after || before.cluster === after.cluster) return [];
  return [`It moves from ${before.cluster} to ${after.cluster}, and leaves its workloads behind.`];
}
