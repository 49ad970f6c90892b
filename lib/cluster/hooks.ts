/** What to do with hooks that belong to an install or a sync. The first is the default. */
export const HOOK_POLICIES = ["refuse", "skip", "apply"] as const;
export type HookPolicy = typeof HOOK_POLICIES[number];
