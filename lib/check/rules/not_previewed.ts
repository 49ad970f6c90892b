import { describeUnexplored } from "../../fleet/not_previewed.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { Flaw, Rule } from "../rule.ts";

/** An Application cannot be rendered here. That is only a notice if a comparison shows that the change does not touch it. */
export const notPreviewed: Rule<"fleet"> = {
  name: "not-previewed",
  severity: "warning",
  scope: "fleet",
  find({ fleet, rendered, comparison }) {
    const touched = comparison && new Set(comparison.affected.map(({ head }) => head?.key));
    const named = rendered.flatMap(({ member, notPreviewed: reason }): Flaw[] => {
      if (member.kind === "root" || !reason) return [];
      return [{
        ...placeOf(member.resource),
        message: `${member.name} is not previewed: ${reason}`,
        severity: touched && !touched.has(member.key) ? "notice" : "warning",
        application: member.name,
      }];
    });
    return [...named, ...describeUnexplored(fleet).map((message): Flaw => ({ message, severity: "notice" }))];
  },
};
