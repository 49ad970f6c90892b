import { type FieldPath, isMapping, type Mapping } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { fromJsonValue } from "../go_template/values.ts";
import { flatten } from "../parameters.ts";
import { readYaml } from "../read_yaml.ts";
import type { ListGenerator } from "../schema.ts";
import type { Parameters, Substitution } from "../substitution.ts";

export function listParameters(list: ListGenerator, path: FieldPath, substitution: Substitution): Parameters[] {
  const written = list.elements.map((element, index) =>
    substitution.goTemplate ? element : substitution.at([...path, "elements", index], () => flatElement(element))
  );
  const parsed = substitution.at([...path, "elementsYaml"], () => elementsIn(readYaml(list.elementsYaml) ?? []));
  const elements = [...written, ...parsed];
  substitution.budget.spendOnWhole(elements);
  return fromJsonValue(elements) as Parameters[];
}

function flatElement(element: Mapping): Parameters {
  const { values = {}, ...others } = element;
  if (!isMapping(values)) fail("values must be a mapping");
  const [key] = [others, values].flatMap(Object.entries).find(([, value]) => typeof value !== "string") ?? [];
  if (key === undefined) return flatten(element);
  fail(`"${key}" must be text`, { hint: "Put quotes around it, or set goTemplate: true to use other types." });
}

/** A parsed list of mappings, in which null counts as an empty one. */
export function elementsIn(value: unknown, file?: string): Mapping[] {
  const elements = Array.isArray(value) ? value.map((element) => element ?? {}) : [undefined];
  return elements.every(isMapping) ? elements : fail("parameters must be a list of mappings", { file });
}
