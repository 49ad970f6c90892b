import { slipFor } from "../../base/nearest.ts";
import { placeOf } from "../../manifest/resource.ts";
import { governedIn, projectsOf } from "../projects.ts";
import type { Flaw, Rule } from "../rule.ts";

/** An Application names a project that the fleet does not deploy. The cluster may have it from elsewhere. */
export const unknownProject: Rule<"fleet"> = {
  name: "unknown-project",
  severity: "warning",
  scope: "fleet",
  find: (subject) =>
    governedIn(subject).flatMap(({ rendered, application, projectName, installation }): Flaw[] => {
      const { byName } = projectsOf(installation);
      // An Application that nyl cannot see into may deploy it.
      if (projectName === "default" || byName.has(projectName) || installation.gaps.length > 0) return [];
      const meant = slipFor(projectName, ["default", ...byName.keys()]);
      // A fleet that deploys no project at all has them from elsewhere.
      if (meant === undefined && byName.size === 0) return [];
      return [{
        ...placeOf(application, ["spec", "project"]),
        message: `no Application deploys the project ${projectName}`,
        hint: meant ? `Did you mean "${meant}"?` : "Unless the cluster has it already, add the AppProject.",
        application: rendered.member.name,
      }];
    }),
};
