import type { Rule } from "../rule.ts";

/** A parent does not render at the base. That is no error, or the change that mends it could not be merged. */
export const base: Rule<"change"> = {
  name: "base",
  severity: "warning",
  scope: "change",
  find: (comparison) =>
    comparison.base.fleet.faults.map(({ file, message }) => (
      { file, message: `deletions cannot be checked below this file, which did not render at the base: ${message}` }
    )),
};
