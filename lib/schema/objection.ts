import { type FieldPath, formatField } from "../base/data.ts";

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
  /** The first release of Kubernetes that refuses this, where earlier ones are still in use. */
  since?: string;
  path: FieldPath;
  message: string;
  hint?: string;
}

/** How an objection differs from the usual one, which is a refused `invalid-field` with no hint. */
export type Details = Partial<Pick<Objection, "rule" | "verdict" | "since" | "hint">>;

/** `what` goes on from the field's name: "must be at least 1". */
export function objectionAt(path: FieldPath, what: string, details: Details = {}): Objection {
  const message = `${path.length === 0 ? "the object" : formatField(path)} ${what}`;
  return { rule: "invalid-field", verdict: "refused", path, message, ...details };
}
