import { fail } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";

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
}

export function stepsForText(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_STEP);
}
