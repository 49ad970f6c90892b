import type { Rule as RuleName } from "../../project/rules.ts";
import type { Rule } from "../rule.ts";

/** The rules for what only the renderer can see, such as a template's text. It notes each under the rule's name. */
const NAMES: RuleName[] = [
  "defined-twice",
  "encrypted",
  "not-included",
  "leftover-variable",
  "bare-value",
  "repeated-key",
  "stale-dependency",
  "excluded",
];

export const noticedWhileRendering: Rule<"application">[] = NAMES.map((name) => ({
  name,
  severity: "warning",
  scope: "application",
  find: ({ result }) => result.warnings.filter(({ rule }) => rule === name),
}));
