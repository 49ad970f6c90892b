import * as v from "valibot";
import { adjustableApplication } from "../../argocd/application_schema.ts";
import { compareText, isMapping, listAt, type Mapping, own, valueAt, withValueAt } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { schemaAt } from "../../base/schema.ts";
import { formatFieldPath, isImmutable, permits, type Policy } from "./override_policy.ts";

const REASONS = ["disallowed", "invalid", "unsupported"] as const;
const WARNING_NAME = "nyl-release-customization-warning";
const PATHS_SHOWN = 5;

/** What became of one field of a release's `applicationOverride`. */
export interface FieldVerdict {
  field: string;
  verdict: "applied" | typeof REASONS[number];
}

interface Leaf {
  path: string[];
  /** As written, with the plus sign of an append. */
  field: string;
  value: unknown;
  append: boolean;
}

/** Applies what the policy permits, and lists the rest in `spec.info`, where Argo CD shows it. */
export function applyOverride(
  application: Mapping,
  override: Mapping,
  policy: Policy,
): { application: Mapping; verdicts: FieldVerdict[] } {
  let result = application;
  // Appends come last, so that they extend a list that the release also replaces.
  const leaves = leavesOf(override, []).sort((a, b) => Number(a.append) - Number(b.append));
  if (leaves.length > LIMITS.overrideFields) fail(`applicationOverride has more than ${LIMITS.overrideFields} fields`);
  const verdicts = leaves.map(({ path, field, value, append }): FieldVerdict => {
    const schema = schemaAt(adjustableApplication, path);
    if (!schema) return { field, verdict: isImmutable(path) ? "disallowed" : "unsupported" };
    const before = valueAt(result, path);
    const after = append && Array.isArray(value) ? appended(listAt(result, path), value, path) : value;
    if (!permits(policy, path, before, after, holdsFields(schema))) return { field, verdict: "disallowed" };
    if ((append && !Array.isArray(value)) || !fits(path, after)) return { field, verdict: "invalid" };
    // An empty mapping makes sure that there is one, and null removes the field.
    result = withValueAt(result, path, isMapping(after) ? before ?? after : after ?? undefined);
    return { field, verdict: "applied" };
  });
  return { application: withWarning(result, verdicts), verdicts };
}

function leavesOf(mapping: Mapping, parent: string[]): Leaf[] {
  return Object.entries(mapping).flatMap(([key, value]) => {
    const append = key.length > 1 && key[0] === "+";
    const path = [...parent, append ? key.slice(1) : key];
    if (!append && isMapping(value) && Object.keys(value).length > 0) {
      // A mapping in the place of a list or a scalar is one wrong value, not several unknown fields.
      const schema = schemaAt(adjustableApplication, path);
      if (!schema || holdsFields(schema)) return leavesOf(value, path);
    }
    return { path, field: formatFieldPath([...parent, key]), value, append };
  });
}

function holdsFields(schema: v.GenericSchema): boolean {
  return schema.expects === "Object";
}

/** Checked in its place, since the key of a label has to be valid too. */
function fits(path: string[], value: unknown): boolean {
  return value === null || v.is(adjustableApplication, withValueAt({}, path, value));
}

/** Argo CD may follow either of two contradictory sync options, so the release's takes the other's place. */
function appended(list: unknown[], items: unknown[], path: string[]): unknown[] {
  const all = [...list, ...items];
  if (path.at(-1) !== "syncOptions") return all;
  const nameOf = (option: unknown): unknown => typeof option === "string" ? option.split("=")[0] : option;
  return [...new Map(all.map((option) => [nameOf(option), option])).values()];
}

function withWarning(application: Mapping, verdicts: FieldVerdict[]): Mapping {
  const groups = REASONS.flatMap((reason) => {
    const fields = verdicts.filter(({ verdict }) => verdict === reason).map(({ field }) => field).sort(compareText);
    const more = fields.length > PATHS_SHOWN ? [`+${fields.length - PATHS_SHOWN} more`] : [];
    return fields.length > 0
      ? `${reason}=${fields.length} (${[...fields.slice(0, PATHS_SHOWN), ...more].join(", ")})`
      : [];
  });
  if (groups.length === 0) return application;
  const warning = { name: WARNING_NAME, value: `Ignored NylRelease applicationOverride fields: ${groups.join("; ")}` };
  const info = listAt(application, ["spec", "info"]);
  const index = info.findIndex((entry) => own(entry, "name") === WARNING_NAME);
  return withValueAt(application, ["spec", "info"], index === -1 ? [...info, warning] : info.with(index, warning));
}
