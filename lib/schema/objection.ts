import type { FieldPath } from "../base/data.ts";

/** Something in one object that the API server would not take as it is. */
export interface Objection {
  rule:
    | "unknown-kind"
    | "removed-api"
    | "unknown-field"
    | "missing-field"
    | "invalid-field"
    | "conflicting-fields"
    | "repeated-item"
    | "crd-rule"
    | "too-large"
    | "immutable-field";
  /**
   * `refused`: the server refuses the object. `unknown`: so does the Kubernetes of our table, but a later one may know
   * what is meant. `doubtful`: the server drops the field, or the object depends on something that we cannot see.
   */
  verdict: "refused" | "unknown" | "doubtful";
  path: FieldPath;
  message: string;
  hint?: string;
}
