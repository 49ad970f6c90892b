// What the CEL library lacks of Kubernetes' CEL, or does in another way. cel_program.ts routes a rule through these.

import { Environment, Optional } from "@marcbachmann/cel-js";
import { amountOf, isQuantity } from "../../manifest/quantity.ts";
import { isCidr, isIp } from "../addresses.ts";
import { unorderedLists, Unreadable } from "./cel_values.ts";
import { compilePattern } from "./patterns.ts";

/** The work that the rules of one object may still do, in steps of about one comparison. */
export class Budget {
  #left: number;

  constructor(steps: number) {
    this.#left = steps;
  }

  get isSpent(): boolean {
    return this.#left < 0;
  }

  spend(steps: number): void {
    this.#left -= steps;
    if (this.isSpent) throw CANNOT_EVALUATE;
  }
}

/** Made once, since a loop may catch it for each of its items. */
const CANNOT_EVALUATE = new Error("The rule cannot be evaluated.");
const CHARACTERS_PER_STEP = 10;

class Quantity {
  constructor(readonly amount: bigint) {}
}

/** Each function whose first argument is `dyn` takes the budget there. */
export const environment: Environment = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
})
  .registerType("Budget", Budget)
  .registerType("Quantity", Quantity)
  .registerFunction("Budget.read(dyn): dyn", read)
  .registerFunction("Budget.loop(dyn, int): dyn", (budget: Budget, items: unknown, stepsEach: bigint) => {
    budget.spend(sizeOf(items) * Number(stepsEach));
    return items;
  })
  .registerFunction("Budget.summand(dyn): dyn", (budget: Budget, value: unknown) => {
    // To Kubernetes, the sum of two such lists is their union.
    return Array.isArray(value) && unorderedLists.has(value) ? giveUp() : read(budget, value);
  })
  .registerFunction("Budget.ascii(dyn): dyn", (budget: Budget, value: unknown) => {
    return typeof value === "string" && /[^\t\n -~]/.test(value) ? giveUp() : read(budget, value);
  })
  .registerFunction("Budget.equals(dyn, dyn): bool", equals)
  .registerFunction("Budget.isIn(dyn, dyn): bool", (budget: Budget, item: unknown, whole: unknown) => {
    if (whole instanceof Map) return whole.has(item);
    if (Array.isArray(whole)) return whole.some((other) => equals(budget, item, other));
    return giveUp();
  })
  .registerFunction("Budget.matches(string, string): bool", (budget: Budget, text: string, pattern: string) => {
    budget.spend(Math.ceil(text.length / CHARACTERS_PER_STEP) * Math.ceil(pattern.length / 4));
    return (compilePattern(pattern) ?? giveUp()).matcher(text).find();
  })
  .registerFunction("Budget.join(list, string): string", (budget: Budget, texts: string[], separator: string) => {
    for (const text of texts) read(budget, text + separator);
    return texts.join(separator);
  })
  .registerFunction("isIP(string): bool", (text: string) => isPlainAddress(text) && isIp(text))
  .registerFunction("isCIDR(string): bool", (text: string) => isPlainAddress(text) && isCidr(text))
  .registerFunction("isQuantity(string): bool", (text: string) => /\s/.test(text) ? giveUp() : isQuantity(text))
  .registerFunction("quantity(string): Quantity", (text: string) => new Quantity(amountOf(text) ?? giveUp()))
  .registerFunction("Quantity.isLessThan(Quantity): bool", (a: Quantity, b: Quantity) => a.amount < b.amount)
  .registerFunction("Quantity.isGreaterThan(Quantity): bool", (a: Quantity, b: Quantity) => a.amount > b.amount)
  .registerFunction("Quantity.compareTo(Quantity): int", (a: Quantity, b: Quantity) => {
    return BigInt(Math.sign(Number(a.amount - b.amount)));
  })
  .registerFunction("string.find(string): string", (text: string, pattern: string) => {
    const matcher = (compilePattern(pattern) ?? giveUp()).matcher(text);
    return matcher.find() ? matcher.group() : "";
  });

function giveUp(): never {
  throw CANNOT_EVALUATE;
}

/** Unlike the fields of built-in kinds, CEL takes no leading zero, and no address in IPv4 inside one in IPv6. */
function isPlainAddress(text: string): boolean {
  return !/(?:^|[./])0\d+(?:[./]|$)/.test(text) && !/^::ffff:.*\./i.test(text);
}

/** Pays for going through a text or a list once. */
function read(budget: Budget, value: unknown): unknown {
  budget.spend(1 + (typeof value === "string" ? value.length / CHARACTERS_PER_STEP : sizeOf(value)));
  return value;
}

function sizeOf(value: unknown): number {
  if (value instanceof Map) return value.size;
  return Array.isArray(value) ? value.length : 1;
}

export function equals(budget: Budget, a: unknown, b: unknown): boolean {
  read(budget, a);
  if (a instanceof Map && b instanceof Map) {
    return a.size === b.size && [...a].every(([key, value]) => b.has(key) && equals(budget, value, b.get(key)));
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return false;
    if (a.every((item, index) => equals(budget, item, b[index]))) return true;
    // The list on the left decides whether order counts.
    return unorderedLists.has(a) && b.every((item) => a.some((other) => equals(budget, item, other)));
  }
  if (a instanceof Optional && b instanceof Optional) {
    return a.hasValue() && b.hasValue() ? equals(budget, a.value(), b.value()) : a.hasValue() === b.hasValue();
  }
  if (a instanceof Quantity && b instanceof Quantity) return a.amount === b.amount;
  if (a instanceof Unreadable || b instanceof Unreadable) return giveUp();
  if (typeof a === "string" && typeof b === "string") return a === b;
  return environment.evaluate("a == b", { a, b });
}
