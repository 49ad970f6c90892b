import { type Ignored, ignoreRulesOf, isIgnored } from "../../argocd/ignore_differences.ts";
import { hookOf } from "../../argocd/sync_hooks.ts";
import type { Fault } from "../../base/fault.ts";
import { identify, scopeAmong } from "../../manifest/identity.ts";
import { placeOf, type Resource } from "../../manifest/resource.ts";
import { defaultNamespace, type Member, type MemberResult } from "../member.ts";
import type { Renderer } from "../summaries.ts";
import { describeUnstable, findUnstable, type Unstable } from "../unstable.ts";
import { errors, type Finding, warnings } from "./finding.ts";
import { readsFromGit, sentFor } from "./path_annotation.ts";

const HINT = "Argo CD would show it as out of sync for ever. Give the chart a fixed value in place of a random one, " +
  "or list the field under the Application's spec.ignoreDifferences.";

/** What the second render has to know of a member. It is plain data. */
export interface SecondRenderFacts {
  /** The only folder that the sidecar would see. */
  sent: string;
  /** The member's file or folder. */
  file: string;
  namespace?: string;
  ignoreDifferences: unknown[];
}

export function secondRenderFactsOf(member: Member): SecondRenderFacts {
  return {
    sent: readsFromGit(member.job) || member.sources.length > 1 ? "." : sentFor(member),
    file: member.inputs.path,
    namespace: defaultNamespace(member),
    ignoreDifferences: ignoreRulesOf(member.application?.object),
  };
}

/** Renders a member again, from only what the sidecar would see, and reports what is not as it was. */
export async function checkSecondRender(
  { resources: first }: MemberResult,
  member: SecondRenderFacts,
  { render }: Renderer,
): Promise<Finding[]> {
  const { sent, file } = member;
  // From the same files, only a program or a server can give something else.
  if (sent === "." && first.every(({ origin }) => origin === undefined)) return [];
  const { resources, faults } = await render({ attempt: 2, sent: sent === "." ? undefined : sent });
  if (faults.length > 0) return errors(sent === "." ? "render" : "not-sent", faults);
  const unstable = findUnstable(first, resources);
  if (unstable) return unstable.flatMap((it) => unstableFindings(it, first, member));
  return errors("unstable", [{ file, message: "two renders give different resources", hint: HINT }]);
}

function unstableFindings(
  { resource, fields }: Unstable,
  resources: Resource[],
  { file, namespace, ignoreDifferences }: SecondRenderFacts,
): Finding[] {
  const { object } = resource;
  // Argo CD never compares a hook, nor an object that has no name until it is created.
  const identity = hookOf(object) ? undefined : identify(object, scopeAmong(resources), namespace);
  if (!identity) return [];
  const verdicts = Map.groupBy(fields, (field) => isIgnored(ignoreDifferences, object, identity, field));
  const place = resource.document.source.file === file ? placeOf(resource) : { file };
  const faults = (verdict: Ignored, hint: string): Fault[] =>
    verdicts.has(verdict) ? [{ ...place, message: describeUnstable(resource, verdicts.get(verdict)!), hint }] : [];
  return [
    ...errors("unstable", faults("no", HINT)),
    ...warnings("unstable", faults("maybe", "nyl cannot tell whether the Application's jqPathExpressions cover that.")),
  ];
}
