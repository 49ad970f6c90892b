import { faultsOfFleet } from "../../fleet/fleet.ts";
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
    ];
  },
};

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
