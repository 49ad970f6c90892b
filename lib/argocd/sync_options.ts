// Sync options stand in an Application's `spec.syncPolicy.syncOptions`, and in an annotation on each object.
// Wherever `application` may be undefined, it stands for a root whose Application is not in the repository.

import { listAt } from "../base/data.ts";
import { annotationList } from "../manifest/annotations.ts";
import { isCrd, isKind } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";

export const SYNC_OPTIONS_ANNOTATION = "argocd.argoproj.io/sync-options";

export function applicationOptions(application: KubeObject | undefined): string[] {
  return listAt(application, ["spec", "syncPolicy", "syncOptions"]).map(String);
}

export function objectOptions(object: KubeObject): string[] {
  return annotationList(object, SYNC_OPTIONS_ANNOTATION);
}

/** The value of `Prune` or `Delete` for an object. Its own option beats its Application's. */
export function optionValue(
  name: "Prune" | "Delete",
  object: KubeObject,
  application: KubeObject | undefined,
): string | undefined {
  const options = [...objectOptions(object), ...applicationOptions(application)];
  return options.find((option) => option.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** How a sync sends an object to the cluster. */
export interface ApplyMethod {
  /** As `kubectl apply`, `kubectl apply --server-side`, or `kubectl replace` would. */
  mode: "client-side" | "server-side" | "replace";
  /**
   * As kubectl's `--force`. A forced replace always deletes the object first, and a forced client-side apply does so
   * when the update is refused. A forced server-side apply is refused outright.
   */
  force: boolean;
}

/**
 * `ofApplication` are the Application's options. `live` is the object that is in the cluster already, and Argo CD reads
 * `Replace` and `Force` from that one too.
 */
export function applyMethodOf(ofApplication: readonly string[], object: KubeObject, live?: KubeObject): ApplyMethod {
  const ofObject = objectOptions(object);
  const ofEither = [...ofObject, ...live ? objectOptions(live) : []];
  // Among an Application's options, Force has no effect.
  const force = ofEither.includes("Force=true");

  if (ofApplication.includes("Replace=true") || ofEither.includes("Replace=true")) {
    // Deleting one of these would delete all that it holds, so Argo CD only updates it.
    const isContainer = isCrd(object) || isKind(object, "", "Namespace");
    return { mode: "replace", force: force && !isContainer };
  }
  const isServerSide = [...ofApplication, ...ofObject].includes("ServerSideApply=true") &&
    !ofObject.includes("ServerSideApply=false");
  return { mode: isServerSide ? "server-side" : "client-side", force };
}

export function alwaysReplaces({ mode, force }: ApplyMethod): boolean {
  return mode === "replace" && force;
}

/** Whether every sync of an Application deletes an object and creates it anew, even if that object is in sync. */
export function isReplacedByEverySync(application: KubeObject | undefined, object: KubeObject): boolean {
  const options = applicationOptions(application);
  return alwaysReplaces(applyMethodOf(options, object)) && !options.includes("ApplyOutOfSyncOnly=true");
}

const EVERYWHERE = [
  "Delete=confirm",
  "Delete=false",
  "Prune=confirm",
  "Prune=false",
  "PruneLast=true",
  "Replace=true",
  "ServerSideApply=true",
  "SkipDryRunOnMissingResource=true",
  "Validate=false",
];

/** The options that change what Argo CD does, by where it reads them. It passes over all others without a word. */
export const EFFECTIVE_OPTIONS: Record<"application" | "object", readonly string[]> = {
  application: [
    ...EVERYWHERE,
    "ApplyOutOfSyncOnly=true",
    "ClientSideApplyMigration=false",
    "CreateNamespace=true",
    "FailOnSharedResource=true",
    "PrunePropagationPolicy=background",
    "PrunePropagationPolicy=foreground",
    "PrunePropagationPolicy=orphan",
    "RespectIgnoreDifferences=true",
  ],
  object: [...EVERYWHERE, "Force=true", "ServerSideApply=false"],
};
