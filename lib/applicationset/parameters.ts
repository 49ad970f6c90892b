import { type FieldPath, isMapping, put } from "../base/data.ts";
import { formatValue } from "./go_template/format.ts";
import { asStringMap } from "./go_template/values.ts";
import type { Parameters, Substitution } from "./substitution.ts";

/** Nested values as text under dotted keys: `{a: {b: [1]}}` gives `{"a.b.0": "1"}`. */
export function flatten(parameters: Parameters): Record<string, string> {
  const flat: Record<string, string> = {};
  const visit = (value: unknown, key: string): void => {
    if (!isMapping(value) && !Array.isArray(value)) return put(flat, key, formatValue(value));
    for (const [name, child] of Object.entries(value)) visit(child, `${key}.${name}`);
  };
  for (const [key, value] of Object.entries(parameters)) visit(value, key);
  return flat;
}

/** Makes the function that adds a generator's `values`. They may use its other parameters, but not each other. */
export function valuesAdder(
  values: Record<string, string>,
  path: FieldPath,
  substitution: Substitution,
): (parameters: Parameters) => Parameters {
  const fills = Object.entries(values).map(([key, text]) => ({ key, fill: substitution.text(text, [...path, key]) }));
  return (parameters) => {
    substitution.budget.spend(fills.length);
    if (fills.length === 0) return parameters;
    const filled = Object.fromEntries(fills.map(({ key, fill }) => [key, fill(parameters)]));
    return {
      ...parameters,
      ...substitution.goTemplate ? { values: asStringMap(filled) } : flatten({ values: filled }),
    };
  };
}
