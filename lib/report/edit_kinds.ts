/** Tells the edits that a reviewer has to read from those that one line accounts for. */

import { type FieldPath, isMapping } from "../base/data.ts";
import { isQuantityField, sameQuantity } from "../manifest/quantity.ts";
import { laidOutJson } from "./structure.ts";

export type EditKind =
  /** Any edit that is not one of the others. */
  | "value"
  /** JSON on one line, which the diff shows laid out. */
  | "json"
  /** JSON on one line in which only the spacing or the order of keys differs. */
  | "same json"
  /** Two ways to write what Kubernetes takes for the same, such as `1000m` and `1`. */
  | "same meaning"
  /** The items of a list stand in another order, and that may matter. */
  | "order"
  /** The items of a list stand in another order, which means nothing to Kubernetes. */
  | "harmless order"
  | "version label"
  | "checksum"
  /** The Application's `ignoreDifferences` covers it. */
  | "ignored"
  /** It names an object that was renamed, and follows that name. */
  | "reference"
  /** The name or namespace of an object that was renamed, which its heading gives. */
  | "identity";

/** These come with an upgrade or a new hash, and a few words cover them however many there are. */
export const ROUTINE_KINDS: readonly EditKind[] = ["version label", "checksum", "reference", "identity"];

export const SAME_MEANING_KINDS: readonly EditKind[] = ["same meaning", "harmless order"];

interface Values {
  path: FieldPath;
  base: unknown;
  head: unknown;
}

/** The kind of an edit, as far as its field and its values tell. */
export function kindOfEdit(edit: Values, isBuiltIn: boolean): EditKind {
  if (isVersionLabel(edit)) return "version label";
  if (isChecksum(edit)) return "checksum";
  if (isBuiltIn && meansTheSame(edit)) return "same meaning";
  const baseJson = laidOutJson(edit.base);
  const headJson = baseJson && laidOutJson(edit.head);
  if (headJson === undefined) return "value";
  if (baseJson === headJson) return "same json";
  return String(edit.base).length + String(edit.head).length > SHORT_JSON ? "json" : "value";
}

/** Two texts of JSON with no more characters than this, together, are read more easily as they are. */
const SHORT_JSON = 50;

const VERSION_LABELS = ["app.kubernetes.io/version", "helm.sh/chart", "chart"];

/** The key of a label or an annotation, of the object itself or of a template in it. A selector's is neither. */
function keyIn(map: "labels" | "annotations", path: FieldPath): string {
  return path.at(-3) === "metadata" && path.at(-2) === map ? String(path.at(-1)) : "";
}

/** The labels of a claim's template are left in the diff, since the API server refuses a change to those. */
function isVersionLabel({ path, base, head }: Values): boolean {
  return VERSION_LABELS.includes(keyIn("labels", path)) && !path.includes("volumeClaimTemplates") &&
    [base, head].every((value) => typeof value !== "object");
}

/** Charts put a hash of their configuration into an annotation such as `checksum/config`, so that pods restart. */
function isChecksum({ path, base, head }: Values): boolean {
  return /checksum/i.test(keyIn("annotations", path)) &&
    [base, head].every((value) => /^([\da-f]{8,}|[\w+/]{43}=|)$/.test(String(value ?? "")));
}

function meansTheSame({ path, base, head }: Values): boolean {
  const values = [base, head];
  if (path.at(-2) === "metadata" && ["labels", "annotations", "creationTimestamp"].includes(String(path.at(-1)))) {
    return values.every(isEmpty);
  }
  if (path.at(-3) === "ports" && path.at(-1) === "protocol") return values.every((value) => (value ?? "TCP") === "TCP");
  return isQuantityField(path) && sameQuantity(base, head);
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (isMapping(value) && Object.keys(value).length === 0);
}
