import type { Rule } from "../rule.ts";

/** One source defines an Application twice. The last one replaces the other, and prunes all that the other deployed. */
export const nameReused: Rule<"application"> = {
  name: "name-reused",
  severity: "error",
  scope: "application",
  find: ({ result }) => result.warnings.filter(({ rule }) => rule === "name-reused"),
};
