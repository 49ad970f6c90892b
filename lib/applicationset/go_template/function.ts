import { isMapping, type Mapping } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import type { Budget } from "../budget.ts";
import { formatValue } from "./format.ts";
import { parseInteger } from "./tokens.ts";
import { isNil, isStringMap, typeName } from "./values.ts";

/** The types that a function's parameters can have, and what the function gets for each. */
interface Parameters {
  string: string;
  int: number;
  bool: boolean;
  list: unknown[];
  dict: Mapping;
  /** Any value, into which the function does not look far. */
  any: unknown;
  /** Any value, all of which the function reads. The budget pays for its size first. */
  data: unknown;
  /** Any value, printed. */
  printed: string;
  /** Any value, turned into an integer as Sprig does: what is no number counts as 0. */
  integer: bigint;
}

type Type = keyof Parameters;
type Arguments<T extends readonly Type[]> = { -readonly [Index in keyof T]: Parameters[T[Index]] };

export interface GoFunction {
  parameters: readonly Type[];
  /** The type of any further arguments. */
  rest?: Type;
  call(...args: unknown[]): unknown;
  /** The steps that a call will take, for a function that can make far more than it is given. */
  cost?(...args: unknown[]): number;
}

export type Functions = Record<string, GoFunction>;

export function define<const T extends readonly Type[]>(
  parameters: T,
  call: (...args: Arguments<T>) => unknown,
  cost?: (...args: Arguments<T>) => number,
): GoFunction {
  return { parameters, call, cost } as GoFunction;
}

export function variadic<const T extends readonly Type[], R extends Type>(
  parameters: T,
  rest: R,
  call: (...args: [...Arguments<T>, ...Parameters[R][]]) => unknown,
  cost?: (...args: [...Arguments<T>, ...Parameters[R][]]) => number,
): GoFunction {
  return { parameters, rest, call, cost } as GoFunction;
}

/** Checks the arguments as Go does, which converts none: `upper 1` and `trunc .aFloat "x"` both fail. */
export function callFunction(name: string, definition: GoFunction, given: unknown[], budget: Budget): unknown {
  const { parameters, rest } = definition;
  if (rest ? given.length < parameters.length : given.length !== parameters.length) {
    fail(`${name} takes ${rest ? "at least " : ""}${parameters.length} arguments, but is given ${given.length}`);
  }
  const args = given.map((value, index) => {
    const type = parameters[index] ?? rest;
    if (type === "data" || type === "printed") budget.spendOnWhole(value);
    else if (type !== "any") spendOnSurface(value, budget);
    return convert(value, type, name);
  });
  budget.spend(Math.max(definition.cost?.(...args) ?? 0, 0));
  const result = definition.call(...args);
  if (!given.includes(result)) spendOnSurface(result, budget);
  return result;
}

function convert(value: unknown, type: Type, name: string): unknown {
  if (type === "any" || type === "data") return value;
  if (type === "printed") return formatValue(value);
  if (type === "integer") return toInteger(value);
  if (type === "string" && typeof value === "string") return value;
  if (type === "int" && typeof value === "bigint") return Number(value);
  if (type === "bool" && typeof value === "boolean") return value;
  if (type === "list" && Array.isArray(value)) return value;
  if (type === "dict" && value === undefined) return {};
  if (type === "dict" && isMapping(value) && !isStringMap(value)) return value;
  fail(`${name} needs ${WANTED[type]}, but is given ${isNil(value) ? "no value" : `a ${typeName(value)}`}`, {
    hint: type === "int" && typeof value === "number"
      ? "Every number in a parameter is a float64. Pass it through int."
      : type === "dict" && isMapping(value)
      ? "Argo CD fails on this too. Read labels, annotations and a generator's values with index."
      : undefined,
  });
}

const WANTED = { string: "text", int: "an int", bool: "true or false", list: "a list", dict: "a dict" };

function toInteger(value: unknown): bigint {
  if (typeof value === "string") return parseInteger(value.replace(/\.0+$/, "")) ?? 0n;
  if (typeof value === "number") return Number.isFinite(value) ? BigInt.asIntN(64, BigInt(Math.trunc(value))) : 0n;
  return typeof value === "bigint" || typeof value === "boolean" ? BigInt(value) : 0n;
}

function spendOnSurface(value: unknown, budget: Budget): void {
  if (typeof value === "string") budget.spendOnText(value.length);
  else if (Array.isArray(value)) budget.spend(value.length);
}
