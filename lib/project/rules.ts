/** The kinds of finding that `nyl check` reports. Waivers and users' scripts name them, so the names do not change. */
export const RULES = [
  "render",
  "owned-twice",
  "unstable",
  "not-covered",
  "not-sent",
  "still-referenced",
  "invalid-field",
  "missing-field",
  "unknown-field",
  "unknown-kind",
  "removed-api",
  "unforeseen-application",
  "not-previewed",
  "base",
  "profile-not-covered",
  "not-selected",
  "defined-twice",
  "encrypted",
  "ignored-override",
  "not-included",
  "leftover-variable",
  "bare-value",
  "repeated-key",
  "wide-transfer",
] as const;

export type Rule = typeof RULES[number];
