// Tells each chart of the CRDs that the fleet deploys to its cluster, as far as it asks about them.

import { cached } from "../base/data.ts";
import type { MemberResult, Rendered } from "./member_result.ts";

/** The custom APIs that each member's charts are told of, by the member's key. */
export type ApisByMember = ReadonlyMap<string, string[]>;

/** The custom APIs that a member's charts ask about, and were not told of. */
export function askedApis({ bySource }: MemberResult): string[] {
  return [...new Set(bySource.flatMap((it) => it.askedApis))];
}

export function definedApis({ bySource }: MemberResult): string[] {
  return [...new Set(bySource.flatMap((it) => it.definedApis))];
}

/** `told`, with the answers that the members' CRDs give to each other's charts. It is the same map if they give none. */
export function withAnswers(told: ApisByMember, rendered: readonly Rendered[]): ApisByMember {
  const servedOn = new Map<string, Set<string>>();
  for (const one of rendered) {
    for (const api of definedApis(one)) cached(servedOn, one.member.cluster.id, () => new Set()).add(api);
  }
  const answered = rendered.flatMap((one): [string, string[]][] => {
    const { key, cluster } = one.member;
    const earlier = told.get(key) ?? [];
    const added = askedApis(one).filter((api) => servedOn.get(cluster.id)?.has(api) && !earlier.includes(api));
    return added.length > 0 ? [[key, [...earlier, ...added].sort()]] : [];
  });
  return answered.length > 0 ? new Map([...told, ...answered]) : told;
}
