import { applicationOptions } from "../argocd/sync_options.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Member } from "./member.ts";

/** The Application whose project, policy and options hold for a member's objects. A root's may be unknown. */
export function syncedBy(member: Member): KubeObject | undefined {
  if (member.kind === "root") return member.deployedBy?.object;
  return member.kind === "application" ? member.resource.object : undefined;
}

/** The sync options of that Application. Undefined if there is none, so that nothing is known of how a member is applied. */
export function syncOptionsOf(member: Member): string[] | undefined {
  const application = syncedBy(member);
  return application && applicationOptions(application);
}
