import type { Capabilities } from "../project/session.ts";
import type { Definitions } from "./custom.ts";

/** How an object is sent: as by `kubectl apply`, `kubectl apply --server-side`, or `kubectl create` and `replace`. */
export type ApplyMode = "client-side" | "server-side" | "replace";

/** How an object reaches the API server, and what is known of that server. */
export interface Request {
  mode: ApplyMode;
  /** Whether the object may be only a part of one that the cluster has from elsewhere. */
  mayBePartial?: boolean;
  definitions: Definitions;
  /** Asked only about an object that is at fault, or of an unknown kind. */
  capabilities(): Capabilities;
  /** Whether a value only stands in for a secret of its type, so that nothing but the type can be judged. */
  isPlaceholder?(value: unknown): boolean;
  /** Whether a placeholder may be replaced by a value of any type, as a plugin does it. */
  placeholdersAreUntyped?: boolean;
}
