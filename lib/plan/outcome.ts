import type { Owned } from "../fleet/objects.ts";
import type { Finding } from "../report/finding.ts";
import type { Effect } from "../report/report.ts";

/** What a sync does with one object of one Application. */
export interface Outcome {
  /** The head's object, or the base's if it leaves. */
  target: Owned;
  /** What is in the cluster under its name before the sync. */
  live: Owned | undefined;
  /** Undefined if the sync does not touch it, as with a Helm test. */
  effect: Effect | undefined;
  /** Why the effect is what it is, where that is not plain. */
  note?: string;
  restarts?: boolean;
  /** Whether Argo CD waits for a person before it deletes the object. */
  needsConfirmation?: boolean;
  /** Whether it is deleted with its Application, and not by a sync. */
  isCascade?: boolean;
  /** What the API server has against the update. */
  refusals?: Finding[];
}
