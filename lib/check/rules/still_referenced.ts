import { brokenReferences } from "../../change/broken_references.ts";
import { renderAffected } from "../../change/rendered_pairs.ts";
import type { Rule } from "../rule.ts";

/** The change removes an object to which something on the same cluster still refers. */
export const stillReferenced: Rule<"change"> = {
  name: "still-referenced",
  severity: "error",
  scope: "change",
  find: async (comparison) => brokenReferences(comparison, await renderAffected(comparison)),
};
