// Applies the rules that need only one Application, wherever that is rendered.

import { hookOf } from "../argocd/sync_hooks.ts";
import { valueAt } from "../base/data.ts";
import { definitionOf, type Member } from "../fleet/member.ts";
import type { MemberResult } from "../fleet/member_result.ts";
import type { Renderer, Summariser } from "../fleet/render.ts";
import { readPathAnnotation } from "../fleet/transfer.ts";
import { documentAt } from "../manifest/document.ts";
import { emitJson } from "../manifest/emit.ts";
import { isCrd } from "../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import type { Finding } from "../report/finding.ts";
import { isBuiltIn } from "../schema/built_in.ts";
import { isMutatingWebhook } from "../schema/custom.ts";
import { type ApplicationFacts, factsOf } from "./application_facts.ts";
import type { ApplicationSubject } from "./rule.ts";
import { applyRules, type RuleFinding } from "./table.ts";

export const APPLICATION_FINDINGS: Summariser<ApplicationFacts, RuleFinding[]> = {
  name: "check",
  verb: "Checked",
  factsOf,
  summarise: (result, facts, renderer) =>
    result.faults.length > 0 ? [] : applyRules("application", subjectOf(result, facts, renderer)),
  retain: (resources) => resources.map((it) => concernsFleetRules(it.object) ? it : identityOnly(it)),
};

function subjectOf(result: MemberResult, facts: ApplicationFacts, renderer: Renderer): ApplicationSubject {
  const annotations = renderer.jobs.map((job) => readPathAnnotation(facts.pathAnnotation, job));
  const ofPlugin = facts.pluginSource === undefined ? undefined : annotations[facts.pluginSource];
  return { facts, result, renderer, annotations, sent: ofPlugin?.sent() ?? "." };
}

function concernsFleetRules(object: KubeObject): boolean {
  return !isBuiltIn(object) || isCrd(object) || isMutatingWebhook(object);
}

/** Marks findings with their Application, and gives a place to those in its object. Only this thread has that text. */
export function placedIn(member: Member, findings: readonly RuleFinding[]): Finding[] {
  const definition = definitionOf(member);
  return findings.map(({ applicationField, ...finding }) => {
    const place = applicationField && definition ? placeOf(definition, applicationField) : {};
    return { ...finding, ...place, application: member.name };
  });
}

/** All that the rules for a whole fleet ask of an object of Kubernetes' own is which it is, and where it is written. */
function identityOnly(resource: Resource): Resource {
  const { object: whole, document, item, origin } = resource;
  const metadata = {
    name: metadataText(whole, "name"),
    generateName: metadataText(whole, "generateName"),
    namespace: metadataText(whole, "namespace"),
    // These say whether it is a hook.
    annotations: hookOf(whole) && valueAt(whole, ["metadata", "annotations"]),
  };
  const object = { apiVersion: whole.apiVersion, kind: whole.kind, metadata };
  // Finding a line in a template's output takes another render, so that is left until a line is asked for.
  if (document.source.lineMap && origin === undefined) return { object, document, item };
  // Each text in the object is cut from the document's, and would keep all of that in memory.
  return { object: JSON.parse(emitJson(object)), document: documentAt(placeOf(resource)) };
}
