import { unreadableSettings } from "../../argocd/installation.ts";
import { outOfBoundsLinks } from "../../argocd/symbolic_links.ts";
import type { Fault } from "../../base/fault.ts";
import { faultsOfFleet } from "../../fleet/fleet.ts";
import type { Preview } from "../../fleet/preview.ts";
import { mindsLinks } from "../../fleet/symbolic_links.ts";
import { foundIn, type Rule } from "../rule.ts";
import { secondRenderOf } from "../second_render.ts";

/** Something does not render, or the fleet cannot be followed to its end. */
export const render: Rule<"fleet"> = {
  name: "render",
  severity: "error",
  scope: "fleet",
  find({ preview, fleet, rendered }) {
    const ofMembers = new Set(rendered.flatMap(({ faults }) => faults));
    return [
      ...faultsOfFleet(fleet, preview.selection).filter((fault) => !ofMembers.has(fault)),
      ...rendered.flatMap(({ member, faults }) => foundIn(member, faults)),
      ...unreadableSettings(fleet.installation),
      ...rendered.some(({ member }) => mindsLinks(member, preview)) ? linksNotNamedBy(ofMembers, preview) : [],
    ];
  },
};

function linksNotNamedBy(faults: ReadonlySet<Fault>, { tree }: Preview): Fault[] {
  const named = new Set(faults.values().map(({ file }) => file));
  return outOfBoundsLinks(tree.view()).filter(({ file }) => !named.has(file));
}

/** An Application renders once, and then fails on the same files. */
export const renderAgain: Rule<"application"> = {
  name: "render",
  severity: "error",
  scope: "application",
  async find(subject) {
    const second = await secondRenderOf(subject);
    return second && !second.isNarrowed ? second.faults : [];
  },
};
