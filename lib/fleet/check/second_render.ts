import { type Ignored, isIgnored } from "../../argocd/ignore_differences.ts";
import type { Fault } from "../../base/fault.ts";
import { hookOf } from "../../cluster/hooks.ts";
import { identify, scopeAmong } from "../../manifest/identity.ts";
import { placeOf } from "../../manifest/resource.ts";
import { defaultNamespace, renderMember } from "../member.ts";
import type { Preview } from "../preview.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { describeUnstable, findUnstable, type Unstable } from "../unstable.ts";
import { errors, type Finding, warnings } from "./finding.ts";
import { readsFromGit, sentFor } from "./path_annotation.ts";

const HINT = "Argo CD would show it as out of sync for ever. Give the chart a fixed value in place of a random one, " +
  "or list the field under the Application's spec.ignoreDifferences.";

/** Renders a member again, from only what the sidecar would see, and reports what is not as it was. */
export async function checkSecondRender(preview: Preview, member: RenderedMember): Promise<Finding[]> {
  const sent = readsFromGit(member) || member.sources.length > 1 ? "." : sentFor(member);
  // From the same files, only a program or a server can give something else.
  if (sent === "." && member.resources.every(({ origin }) => origin === undefined)) return [];
  const again = { attempt: 2, sent: sent === "." ? undefined : sent };
  const { resources, faults } = await renderMember(preview.results, member, again);
  if (faults.length > 0) return errors(sent === "." ? "render" : "not-sent", faults);
  const unstable = findUnstable(member.resources, resources);
  if (unstable) return unstable.flatMap((it) => unstableFindings(it, member));
  return errors("unstable", [{
    file: member.inputs.path,
    message: "two renders give different resources",
    hint: HINT,
  }]);
}

function unstableFindings({ resource, fields }: Unstable, member: RenderedMember): Finding[] {
  const { application, resources, inputs: { path: file } } = member;
  const { object } = resource;
  // Argo CD never compares a hook, nor an object that has no name until it is created.
  const identity = hookOf(object) ? undefined : identify(object, scopeAmong(resources), defaultNamespace(member));
  if (!identity) return [];
  const verdicts = Map.groupBy(fields, (field) => isIgnored(application?.object, object, identity, field));
  const place = resource.document.source.file === file ? placeOf(resource) : { file };
  const faults = (verdict: Ignored, hint: string): Fault[] =>
    verdicts.has(verdict) ? [{ ...place, message: describeUnstable(resource, verdicts.get(verdict)!), hint }] : [];
  return [
    ...errors("unstable", faults("no", HINT)),
    ...warnings("unstable", faults("maybe", "nyl cannot tell whether the Application's jqPathExpressions cover that.")),
  ];
}
