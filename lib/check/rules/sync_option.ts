import { isEverApplied } from "../../argocd/sync_hooks.ts";
import { applyMethodOf, EFFECTIVE_OPTIONS, objectOptions, SYNC_OPTIONS_ANNOTATION } from "../../argocd/sync_options.ts";
import type { Fault } from "../../base/fault.ts";
import { slipFor } from "../../base/nearest.ts";
import { identityOf } from "../../fleet/objects.ts";
import { formatIdentity, scopeAmong } from "../../manifest/identity.ts";
import { placeOf, type Resource } from "../../manifest/resource.ts";
import type { ApplicationSubject, Flaw, Rule } from "../rule.ts";

/** Argo CD passes over a sync option, or refuses two of them together. */
export const syncOption: Rule<"application"> = {
  name: "sync-option",
  severity: "warning",
  scope: "application",
  find(subject) {
    const { kind, syncOptions = [] } = subject.facts;
    // A root has no Application object of its own in which a flaw could be placed.
    const ofApplication = (kind === "application" ? syncOptions : []).flatMap((option, index): Flaw[] => {
      const fault = whyIgnored(option, "application");
      return fault ? [{ ...fault, applicationField: ["spec", "syncPolicy", "syncOptions", index] }] : [];
    });
    const withOptions = subject.result.resources.filter(({ object }) => objectOptions(object).length > 0);
    return [...ofApplication, ...withOptions.flatMap((resource) => flawsOfObject(resource, subject))];
  },
};

function flawsOfObject(resource: Resource, { facts }: ApplicationSubject): Flaw[] {
  const { object } = resource;
  const flaws: Flaw[] = objectOptions(object).flatMap((option) => whyIgnored(option, "object") ?? []);
  const { mode, force } = applyMethodOf(facts.syncOptions ?? [], object);
  if (mode === "server-side" && force && isEverApplied(object)) {
    flaws.push({
      severity: "error",
      message: "Force=true cannot be combined with server-side apply",
      hint: "Add Replace=true to delete and create the object on every sync, or else ServerSideApply=false.",
    });
  }
  const identity = identityOf(resource, scopeAmong([]), facts.namespace);
  return flaws.map((flaw) => ({
    ...flaw,
    ...placeOf(resource, ["metadata", "annotations", SYNC_OPTIONS_ANNOTATION]),
    message: `${formatIdentity(identity)}: ${flaw.message}`,
    object: identity,
  }));
}

/** An option that only spells out a default, such as `Validate=true`, has no effect either, and is no mistake. */
function whyIgnored(option: string, place: "application" | "object"): Fault | undefined {
  const effective = EFFECTIVE_OPTIONS[place];
  if (effective.includes(option)) return undefined;
  const message = `Argo CD ignores the sync option "${option}"`;

  const pieces = option.replace(/\s*[=:]\s*/g, "=").split(/[\s,;]+/);
  if (pieces.length > 1) {
    const separator = place === "object" ? "Put commas between options." : "Give each option a list item of its own.";
    return { message, hint: separator };
  }
  const meant = slipFor(pieces[0], effective) ?? effective.find((it) => it === pieces[0]);
  if (meant) return { message, hint: `Did you mean "${meant}"?` };

  const otherPlace = place === "object" ? "application" : "object";
  if (!EFFECTIVE_OPTIONS[otherPlace].includes(option) || option.endsWith("=false")) return undefined;
  const where = place === "object" ? "an Application's syncOptions" : `an object's ${SYNC_OPTIONS_ANNOTATION}`;
  return { message: `${message} here`, hint: `It counts only in ${where}.` };
}
