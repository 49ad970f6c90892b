import { hasSets } from "../../fleet/fleet.ts";
import { type Application, mainSource } from "../../fleet/member.ts";
import { unforeseenIn } from "../../fleet/not_previewed.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { Rule } from "../rule.ts";

/** Only rendering shows an Application. It is checked here, but `diff` renders only what a change touches, and would miss it. */
export const unforeseenApplication: Rule<"fleet"> = {
  name: "unforeseen-application",
  severity: "error",
  scope: "fleet",
  find({ fleet, rendered }) {
    const withSets = hasSets(fleet);
    return rendered.flatMap((one) => {
      const { member } = one;
      if (member.kind !== "application") return [];
      return unforeseenIn(one, withSets).map((name) => ({
        ...placeOf(member.resource),
        message: `diff and affected cannot follow the ${name}, which only rendering ${member.name} shows`,
        hint: hintFor(member),
        application: member.name,
      }));
    });
  },
};

function hintFor(application: Application): string {
  return mainSource(application).inputs.kind === "nyl"
    ? 'List spec.inputs in the NylRelease, if only as ["."], and they will render this release to find it.'
    : "Spell out argoproj.io and Application in the source's values, if only in a comment, and they will look for it.";
}
