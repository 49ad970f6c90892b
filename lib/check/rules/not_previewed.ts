import { describeUnexplored, leadsToNoApplication, NO_APPLICATION_HINT } from "../../fleet/not_previewed.ts";
import { mainSource, type Root } from "../../fleet/member.ts";
import type { UnrenderedRoot } from "../../fleet/roots/discover.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { Finding } from "../../report/finding.ts";
import type { Flaw, Rule } from "../rule.ts";

/** An Application cannot be rendered here. That is only a notice if a comparison shows that the change does not touch it. */
export const notPreviewed: Rule<"fleet"> = {
  name: "not-previewed",
  severity: "warning",
  scope: "fleet",
  find({ fleet, rendered, comparison }) {
    const touched = comparison && new Set(comparison.affected.map(({ head }) => head?.key));
    const named = rendered.flatMap(({ member, notPreviewed: reason }): Flaw[] => {
      if (!reason) return member.kind === "root" && leadsToNoApplication(fleet) ? [holdsNoApplication(member)] : [];
      return [{
        ...member.kind === "root" ? { file: mainSource(member).inputs.path } : placeOf(member.resource),
        message: `${member.name} is not previewed: ${reason}`,
        severity: touched && !touched.has(member.key) ? "notice" : "warning",
        application: member.name,
      }];
    });
    return [...named, ...describeUnexplored(fleet).map((message): Flaw => ({ message, severity: "notice" }))];
  },
};

/** People do check one manifest on its own. A chart or a folder without Applications is more likely a slip. */
function holdsNoApplication(root: Root): Flaw {
  const { path, kind } = mainSource(root).inputs;
  const message = "the root holds no Application, so only its own objects are checked";
  return { file: path, message, hint: NO_APPLICATION_HINT, severity: kind === "nyl" ? "notice" : "warning" };
}

/** A root that cannot be rendered has no fleet for the rule to look at. */
export function unrenderedRootFinding({ target, reason, remedy }: UnrenderedRoot): Finding {
  const message = `may be a root, and is not previewed: ${reason}`;
  return { file: target.path, message, hint: remedy, severity: notPreviewed.severity, rule: notPreviewed.name };
}
