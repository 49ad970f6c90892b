// The words in which the rules for updates are written.

import { formatField } from "../../base/data.ts";
import { type FieldOptions, holdsPlaceholder, quoted } from "../fields.ts";
import { type Details, type Objection, objectionAt } from "../objection.ts";
import { differencesIn, type Pair, pairAt } from "./differences.ts";

export type UpdateRule = (object: Pair, options: FieldOptions) => Objection[];

/** What to say of one difference within a fixed field. Undefined if the server allows it. */
export type Judge = (difference: Pair, object: Pair) => Details | undefined;

export const RECREATE = "have it deleted and created anew with the sync options Force=true,Replace=true.";
export const KEEP_DATA = "Undo the change, or add an object with a new name and move the data to it.";
const WAY_OUT = `Undo the change, give the object a new name, or ${RECREATE}`;

/** Fields behind a feature gate that is off by default. The server then drops them. */
const GATED =
  /\.(?:hostnameOverride|restartPolicyRules|fileKeyRef|stopSignal|clusterTrustBundle|podCertificate|distinctAttribute|dataSourceRef\.namespace|volumes\[\d+\]\.image|(?:exactly|firstAvailable\[\d+\])\.(?:capacity|tolerations))\b/;

/** `fields` are paths with spaces between them, such as "spec.selector spec.serviceName". */
export function fixed(fields: string, judge: Judge = () => ({})): UpdateRule {
  return (object, options) =>
    fields.split(" ").flatMap((field) => refuseChange(pairAt(object, ...field.split(".")), object, judge, options));
}

/** Every field of `spec` is fixed, but for some. */
export function specFixedBut(mutable: string, judge: Judge): UpdateRule {
  return (object, options) => {
    const fields = [...pairAt(object, "spec").schema.fields?.keys() ?? []].filter((it) =>
      !mutable.split(" ").includes(it)
    );
    return fixed(fields.map((field) => `spec.${field}`).join(" "), judge)(object, options);
  };
}

/** One objection for the whole field, at the first difference of which we are most certain. */
function refuseChange(field: Pair, object: Pair, judge: Judge, options: FieldOptions): Objection[] {
  const objections = differencesIn(field).flatMap((difference) => {
    const details = judge(difference, object);
    if (details === undefined) return [];
    // A secret that is encrypted anew has another placeholder, and may have the same value.
    const mayBeSame = holdsPlaceholder(difference.base, options) && holdsPlaceholder(difference.head, options);
    const isUncertain = mayBeSame || GATED.test(formatField(difference.path));
    return [changeRefused(field, difference, options, isUncertain ? { ...details, verdict: "doubtful" } : details)];
  });
  const mostCertain = objections.find(({ verdict }) => verdict === "refused") ?? objections[0];
  return mostCertain ? [mostCertain] : [];
}

function changeRefused(field: Pair, difference: Pair, { secret }: FieldOptions, details: Details): Objection {
  const isInside = difference.path.length > field.path.length;
  const reason = isInside ? `, since ${formatField(field.path)} is immutable` : "";
  const values = secret && difference.path[0] !== "type" ? "" : valuesOf(difference);
  return immutable(difference, `cannot be ${verbFor(difference)}${values}${reason}`, details);
}

function verbFor({ base, head }: Pair): string {
  if (base === undefined) return "added";
  return head === undefined ? "removed" : "changed";
}

function valuesOf({ base, head }: Pair): string {
  const [from, to] = [base, head].map((value) => typeof value === "number" ? String(value) : quoted(value));
  return from && to ? ` from ${from} to ${to}` : "";
}

export function immutable({ path }: Pick<Pair, "path">, what: string, details: Details = {}): Objection {
  return objectionAt(path, what, { rule: "immutable-field", hint: WAY_OUT, ...details });
}
