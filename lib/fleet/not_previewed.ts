// An Application that nyl cannot render here is never passed over in silence. This module has the words for that.

import { configuresApplicationSets } from "../argocd/installation.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import { metadataText } from "../manifest/resource.ts";
import type { Outcome } from "../project/inputs.ts";
import { GET_CLUSTER_SECRETS } from "./cluster_secrets.ts";
import type { Fleet } from "./fleet.ts";
import { mayConfigureArgoCd } from "./installation.ts";
import { type ApplicationSet, isParent, mainSource } from "./member.ts";
import type { Rendered } from "./member_result.ts";

/** A sentence for each reason that some members are not previewed for: "a, b: not previewed: it is rendered by the plugin tanka." */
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

/** What would make a source comparable, as a sentence. */
export function remedyFor({ kind, unavailable }: Pick<Outcome, "kind" | "unavailable">): string {
  if (unavailable && kind === "unknown") {
    return "Give git access to its repository, or name a checkout of that with --checkout DIR.";
  }
  if (unavailable) {
    return `Let nyl fetch from ${unavailable.host}, or run nyl vendor where it can and commit the result.`;
  }
  if (kind === "plugin") {
    return "Say in nyl.toml which renderer the plugin wraps, or let nyl run it with --plugin FILE.";
  }
  return "Compare it by other means. A manifest-generate-paths annotation limits the files that count as its own.";
}

export function remedyForSet({ expansion }: ApplicationSet): string {
  if (expansion.withoutClusters.length === 0) {
    return "Give its generators what they lack. One that asks a server takes --samples FILE, or samples in [[preview.root]].";
  }
  return `Give its clusters with --clusters FILE, or as clusters in [[preview.root]]. Get them with: ${GET_CLUSTER_SECRETS}`;
}

export const NO_APPLICATION_HINT = "Leave ROOT out to let nyl find the roots, or give a chart its --values.";

/** Whether a root that rendered holds no Application. A release does not count, since it is an Application's own source. */
export function leadsToNoApplication({ members, faults, results }: Fleet): boolean {
  const [root] = members;
  if (members.length !== 1 || faults.length > 0 || root.kind !== "root" || root.deployedBy) return false;
  if (results.get(root.key)?.notPreviewed) return false;
  const { nyl, mayHoldApplications } = mainSource(root).inputs;
  // A generator may be allowed to find nothing.
  return !(nyl && (nyl.release || mayHoldApplications));
}

function sentence(text: string): string {
  return text.endsWith(".") ? text : `${text}.`;
}
