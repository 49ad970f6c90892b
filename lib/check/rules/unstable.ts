import { type Ignored, isIgnored } from "../../argocd/ignore_differences.ts";
import { hookOf } from "../../argocd/sync_hooks.ts";
import { describeUnstable, findUnstable, type Unstable } from "../../fleet/unstable.ts";
import { identify, scopeAmong } from "../../manifest/identity.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { ApplicationSubject, Flaw, Rule } from "../rule.ts";
import { secondRenderOf } from "../second_render.ts";

const HINT = "Argo CD would show it as out of sync for ever. Give the chart a fixed value in place of a random one, " +
  "or list the field under the Application's spec.ignoreDifferences.";
const JQ_HINT = "nyl cannot tell whether the Application's jqPathExpressions cover that.";

/** A field differs between two renders, such as a random password, and Argo CD would compare it. */
export const unstable: Rule<"application"> = {
  name: "unstable",
  severity: "error",
  scope: "application",
  async find(subject) {
    const second = await secondRenderOf(subject);
    if (!second || second.faults.length > 0) return [];
    const found = findUnstable(subject.result.resources, second.resources);
    if (!found) return [{ file: subject.facts.path, message: "two renders give different resources", hint: HINT }];
    return found.flatMap((it) => flawsOf(it, subject));
  },
};

function flawsOf({ resource, fields }: Unstable, { facts, result, renderer }: ApplicationSubject): Flaw[] {
  const { object } = resource;
  // Argo CD never compares a hook, nor an object that has no name until it is created.
  const identity = hookOf(object) ? undefined : identify(object, scopeAmong(result.resources), facts.namespace);
  if (!identity) return [];
  const rules = [...facts.ignoreRules, ...renderer.handling?.ignoreRules ?? []];
  const place = resource.document.source.file === facts.path ? placeOf(resource) : { file: facts.path };
  const about = (verdict: Ignored): Flaw[] => {
    const these = fields.filter((field) => isIgnored(rules, object, identity, field) === verdict);
    return these.length > 0 ? [{ ...place, message: describeUnstable(resource, these), object: identity }] : [];
  };
  return [
    ...about("no").map((flaw) => ({ ...flaw, hint: HINT })),
    ...about("maybe").map((flaw): Flaw => ({ ...flaw, hint: JQ_HINT, severity: "warning" })),
  ];
}
