/** How the matrix and merge generators put the parameters of their children together. */

import { own, put } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { fingerprint } from "../go_template/collection_functions.ts";
import { formatValue } from "../go_template/format.ts";
import { mergeInto } from "../go_template/values.ts";
import type { Parameters, Substitution } from "../substitution.ts";

/** One cell of a matrix. Where both have a parameter, the first wins with `goTemplate`; without it they must agree. */
export function matrixCell(first: Parameters, second: Parameters, { goTemplate, budget }: Substitution): Parameters {
  budget.spend(Object.keys(first).length);
  budget.spendOnWhole(Object.keys(second).map((key) => own(first, key)));
  if (goTemplate) return mergeInto({ ...second }, first, true);
  const cell: Parameters = {};
  for (const parameters of [first, second]) {
    for (const key of Object.keys(parameters)) {
      const [present, text] = [own(cell, key), formatValue(parameters[key])];
      if (present !== undefined && present !== text) {
        fail(`the two generators of the matrix give "${key}" the values "${present}" and "${text}"`, {
          hint: /^path\b/.test(key) ? "Give one of the git generators a pathParamPrefix." : undefined,
        });
      }
      put(cell, key, text);
    }
  }
  return cell;
}

/** The parameters of the first generator, each overridden by those of later ones that agree with it in `mergeKeys`. */
export function merged(generated: Parameters[][], mergeKeys: string[], substitution: Substitution): Parameters[] {
  const [{ goTemplate, budget }, [base, ...overrides]] = [substitution, generated];
  budget.spendOnWhole([overrides, base.map((it) => mergeKeys.map((key) => own(it, key)))]);
  const result = byMergeKeys(base, mergeKeys);
  for (const [key, override] of overrides.flatMap((it) => [...byMergeKeys(it, mergeKeys)])) {
    const target = result.get(key);
    if (target) result.set(key, goTemplate ? mergeInto(target, override, true) : { ...target, ...override });
  }
  return [...result.values()];
}

function byMergeKeys(generated: Parameters[], mergeKeys: string[]): Map<string, Parameters> {
  const byKey = new Map<string, Parameters>();
  for (const parameters of generated) {
    const values = mergeKeys.map((key) => own(parameters, key));
    if (byKey.has(fingerprint(values))) {
      const shown = mergeKeys.map((key, index) => `${key}=${formatValue(values[index])}`).join(", ");
      const isNested = mergeKeys.some((key, index) => key.includes(".") && values[index] === undefined);
      fail(`one generator of the merge gives ${shown} twice`, {
        hint: isNested ? "With goTemplate, a merge key cannot name a nested parameter." : undefined,
      });
    }
    byKey.set(fingerprint(values), parameters);
  }
  return byKey;
}
