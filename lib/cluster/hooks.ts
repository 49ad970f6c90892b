import type { KubeObject } from "../manifest/resource.ts";
import { annotationList } from "./objects.ts";

/** What to do with hooks that belong to an install or a sync. The first is the default. */
export const HOOK_POLICIES = ["refuse", "skip", "apply"] as const;
export type HookPolicy = typeof HOOK_POLICIES[number];

const ON_SYNC = ["pre-install", "post-install", "pre-upgrade", "post-upgrade", "PreSync", "Sync", "PostSync"];

export interface Hook {
  /** As the annotation names them. */
  events: string;
  /** False for tests, and for hooks of a deletion, a rollback or a failure, which no apply may set off. */
  onSync: boolean;
}

/** Read as Argo CD does: its own annotation beats Helm's, and `crd-install` marks an ordinary object. */
export function hookOf(object: KubeObject): Hook | undefined {
  const argoCd = annotationList(object, "argocd.argoproj.io/hook");
  const events = argoCd.length > 0 ? argoCd : annotationList(object, "helm.sh/hook");
  if (events.every((event) => event === "crd-install")) return undefined;
  return { events: events.join(","), onSync: !events.includes("Skip") && events.some((it) => ON_SYNC.includes(it)) };
}
