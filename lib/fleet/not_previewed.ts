// An Application that nyl cannot render here is never passed over in silence. This module has the words for that.

import { configuresApplicationSets } from "../argocd/installation.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import { metadataText } from "../manifest/resource.ts";
import type { Fleet } from "./fleet.ts";
import { mayConfigureArgoCd } from "./installation.ts";
import { isParent } from "./member.ts";
import type { Rendered } from "./member_result.ts";

/** A sentence for each reason that some members are not previewed for: "a, b: not previewed: it is Jsonnet." */
export function describeNotPreviewed(members: readonly Pick<Rendered, "member" | "notPreviewed">[]): string[] {
  const byReason = Map.groupBy(members.filter((it) => it.notPreviewed), (it) => it.notPreviewed);
  return Array.from(byReason, ([reason, group]) => {
    const names = group.map(({ member }) => member.name).join(", ");
    return sentence(`${names}: not previewed: ${reason}`);
  });
}

/** A sentence for each Application outside `--app` that may hold selected ones, and that did not render. */
export function describeUnexplored({ unexplored, results }: Fleet): string[] {
  return unexplored.map(({ key, name }) => {
    const firstLine = results.get(key)?.faults[0].message.split("\n")[0];
    return sentence(`Any Applications in ${name} are left out, since it does not render: ${firstLine}`);
  });
}

/**
 * The Applications and ApplicationSets in a member's output that its inputs gave no sign of, as when a downloaded chart
 * brings them, each as its kind and name. In a fleet that has sets, so are the cluster Secrets.
 */
export function unforeseenIn({ member, resources }: Rendered, hasSets: boolean): string[] {
  if (isParent(member)) return [];
  const secretsCount = hasSets && !mayConfigureArgoCd(member);
  return resources.map(({ object }) => object)
    .filter((it) => isApplication(it) || isApplicationSet(it) || (secretsCount && configuresApplicationSets(it)))
    .map((it) => `${it.kind} ${metadataText(it, "name") ?? ""}`);
}

function sentence(text: string): string {
  return text.endsWith(".") ? text : `${text}.`;
}
