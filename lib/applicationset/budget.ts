import { isMapping } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { refuseDeepNesting } from "./go_template/values.ts";

const CHARACTERS_PER_STEP = 8;

/** The work that one ApplicationSet may still do. It counts steps and not time, so a busy machine changes no result. */
export class Budget {
  #stepsLeft: number = LIMITS.applicationSetSteps;

  /** A step is one part of a template that is run, or one item of a list or mapping that is read or made. */
  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft >= 0) return;
    fail(`the ApplicationSet takes more than the limit of ${LIMITS.applicationSetSteps} steps to expand`, {
      hint: "Look for a loop or a text that grows without bound, or split the set.",
    });
  }

  spendOnText(characters: number): void {
    this.spend(stepsForText(characters));
  }

  /** Pays for reading all of a value. A short template can make a list that holds one list twice, sixty levels deep. */
  spendOnWhole(value: unknown, depth: number = 0): void {
    refuseDeepNesting(depth);
    this.spend(1 + (depth >> 2));
    if (typeof value === "string") this.spendOnText(value.length);
    else if (Array.isArray(value)) { for (const item of value) this.spendOnWhole(item, depth + 1); }
    else if (isMapping(value)) {
      for (const key of Object.keys(value)) {
        this.spendOnText(key.length);
        this.spendOnWhole(value[key], depth + 1);
      }
    }
  }
}

export function stepsForText(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_STEP);
}
