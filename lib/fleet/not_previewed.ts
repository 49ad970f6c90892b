// An Application that nyl cannot render here is never passed over in silence. This module has the words for that.

import { configuresApplicationSets } from "../argocd/installation.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import { metadataText } from "../manifest/resource.ts";
import { isParent, type Member, whyNotPreviewed } from "./member.ts";
import type { RenderedMember } from "./render_fleet.ts";
import type { Fleet } from "./walk.ts";

/** A sentence for each reason that some members are not previewed for: "a, b: not previewed: it is Jsonnet." */
export function describeNotPreviewed(members: readonly Member[]): string[] {
  const byReason = Map.groupBy(members.filter(whyNotPreviewed), (member) => whyNotPreviewed(member)!);
  return Array.from(
    byReason,
    ([reason, group]) => sentence(`${group.map(({ name }) => name).join(", ")}: not previewed: ${reason}`),
  );
}

/** A sentence for each Application outside `--app` that may hold selected ones, and that did not render. */
export function describeUnexplored({ unexplored }: Fleet): string[] {
  return unexplored.map(({ name, result }) =>
    sentence(
      `Any Applications in ${name} are left out, since it does not render: ${result!.faults[0].message.split("\n")[0]}`,
    )
  );
}

/**
 * The Applications and ApplicationSets in a member's output that its inputs gave no sign of, as when a downloaded chart
 * brings them, each as its kind and name. In a fleet that has sets, so are the cluster Secrets.
 */
export function unforeseenIn(member: RenderedMember, hasSets: boolean): string[] {
  if (!member.parent || isParent(member)) return [];
  const configures = hasSets && !member.sources.some(({ inputs }) => inputs.mayConfigureSets);
  return member.resources.map(({ object }) => object)
    .filter((it) => isApplication(it) || isApplicationSet(it) || (configures && configuresApplicationSets(it)))
    .map((it) => `${it.kind} ${metadataText(it, "name") ?? ""}`);
}

export function hasSets({ members }: Fleet): boolean {
  return members.some(({ applicationSet }) => applicationSet);
}

function sentence(text: string): string {
  return text.endsWith(".") ? text : `${text}.`;
}
