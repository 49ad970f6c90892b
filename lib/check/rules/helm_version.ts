import { helmMismatches } from "../../fleet/tools.ts";
import type { Rule } from "../rule.ts";

/** The helm here is of another major version than that of the fleet's Argo CD. */
export const helmVersion: Rule<"fleet"> = {
  name: "helm-version",
  severity: "warning",
  scope: "fleet",
  find: ({ preview, rendered }) => helmMismatches(preview, rendered.map(({ member }) => member)),
};
