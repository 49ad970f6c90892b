import { eventsOf } from "../../fleet/fleet.ts";
import type { Rule } from "../rule.ts";

/** A generator does not apply a field of a release's `applicationOverride`. */
export const ignoredOverride: Rule<"fleet"> = {
  name: "ignored-override",
  severity: "warning",
  scope: "fleet",
  find({ preview, fleet }) {
    return eventsOf(fleet)
      .filter((event) => event.type === "override")
      .filter(({ application, verdict }) => verdict !== "applied" && preview.selection.has({ name: application }))
      .map(({ application, file, field, verdict }) => (
        { file, application, message: `an override of ${application} is ignored: ${field}: ${verdict}` }
      ));
  },
};
