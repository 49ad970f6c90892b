import { HOOK_POLICIES, type HookPolicy } from "../cluster/hooks.ts";
import type { Target } from "../cluster/target.ts";
import type { Call, Flags } from "./command.ts";
import { invocationFor, KIND_FLAGS, kindFilterFor, sessionFor } from "./render_flags.ts";

/** The flags of every command that talks to a cluster. */
export const CLUSTER_FLAGS: Flags = {
  "context": { value: "NAME", help: "The kubeconfig context; else the profile's, else the current one" },
  "force-conflicts": { help: "Take over fields that another manager owns" },
  "hooks": { choices: HOOK_POLICIES, help: "What to do with install and sync hooks, which nyl does not run" },
  ...KIND_FLAGS,
};

export async function targetFor(call: Call): Promise<Target> {
  const [session, filter] = [sessionFor(call), kindFilterFor(call)];
  const { openTarget } = await import("../cluster/target.ts");
  return await openTarget(session, invocationFor(call, session), {
    filter,
    context: call.text("context"),
    hooks: call.text("hooks") as HookPolicy,
    forceConflicts: call.has("force-conflicts"),
  });
}
