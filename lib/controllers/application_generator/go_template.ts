import { Budget } from "../../applicationset/budget.ts";
import { executeTemplate } from "../../applicationset/go_template/execute.ts";
import { parseTemplate } from "../../applicationset/go_template/parse.ts";
import { type Mapping, withValueAt } from "../../base/data.ts";
import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { ForRelease, Variables } from "./variables.ts";

/** A field is filled in once for each of thousands of releases, so it gets far less than a whole ApplicationSet. */
class FieldBudget extends Budget {
  #stepsLeft: number = LIMITS.generatorFieldSteps;

  override spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) fail(`the template takes more than the limit of ${LIMITS.generatorFieldSteps} steps`);
  }
}

/** A template with the syntax and the functions of an ApplicationSet's. A key that does not exist is a fault. */
export function compileGoTemplate(field: string, text: string, variables: Variables): ForRelease<string> {
  const template = parseTemplate(text);
  return (release, file) => {
    let data: Mapping = {};
    for (const [name, valueFor] of Object.entries(variables)) {
      data = withValueAt(data, name.split(".").slice(1), valueFor(release, file));
    }
    try {
      return executeTemplate(template, data, "error", new FieldBudget());
    } catch (error) {
      const faults = faultsOf(error, placeOf(release.resource));
      throw new Failure(faults.map((fault) => ({ ...fault, message: `${field}: ${fault.message}` })));
    }
  };
}
