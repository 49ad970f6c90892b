import type { KubeObject } from "../manifest/resource.ts";
import type { Member } from "./member.ts";

/** The Application whose project, policy and options hold for a member's objects. A root's may be unknown. */
export function syncedBy(member: Member): KubeObject | undefined {
  if (member.kind === "root") return member.deployedBy?.object;
  return member.kind === "application" ? member.resource.object : undefined;
}
