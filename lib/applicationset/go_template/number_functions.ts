/** Sprig's functions on numbers and versions. */

import { fail } from "../../base/fault.ts";
import { isRange, isVersion, satisfies } from "../../base/version_range.ts";
import { define, type Functions, variadic } from "./function.ts";

/** Go's integers have 64 bits, and wrap around. */
const wrap = (value: bigint): bigint => BigInt.asIntN(64, value);
const divisor = (value: bigint): bigint => value === 0n ? fail("division by zero") : value;

export const numberFunctions: Functions = {
  int: define(["integer"], (value) => value),
  int64: define(["integer"], (value) => value),
  atoi: define(["string"], (text) => /^[-+]?\d{1,18}$/.test(text) ? BigInt(text) : 0n),
  float64: define(["any"], toFloat),
  floor: define(["any"], (value) => Math.floor(toFloat(value))),
  ceil: define(["any"], (value) => Math.ceil(toFloat(value))),
  add: variadic([], "integer", (...values) => values.reduce((a, b) => wrap(a + b), 0n)),
  add1: define(["integer"], (value) => wrap(value + 1n)),
  sub: define(["integer", "integer"], (a, b) => wrap(a - b)),
  mul: variadic(["integer"], "integer", (...values) => values.reduce((a, b) => wrap(a * b))),
  div: define(["integer", "integer"], (a, b) => wrap(a / divisor(b))),
  mod: define(["integer", "integer"], (a, b) => a % divisor(b)),
  max: variadic(["integer"], "integer", (...values) => values.reduce((a, b) => a > b ? a : b)),
  min: variadic(["integer"], "integer", (...values) => values.reduce((a, b) => a < b ? a : b)),
  until: define(["int"], (end) => countUp(0, end, Math.sign(end)), Math.abs),
  untilStep: define(["int", "int", "int"], countUp, countOf),
  semverCompare: define(["string", "string"], (range, version) => {
    if (!isRange(range)) fail(`"${range}" is not a range of versions`);
    return isVersion(version) ? satisfies(version, range) : fail(`"${version}" is not a version`);
  }),
};

function toFloat(value: unknown): number {
  if (typeof value === "string") return /^[-+]?(\d{1,300}\.?|\.\d)\d{0,300}(e[-+]?\d{1,2})?$/i.test(value) ? +value : 0;
  return typeof value === "object" || value === undefined ? 0 : Number(value);
}

function countOf(start: number, end: number, step: number): number {
  return step === 0 ? 0 : Math.max(Math.ceil((end - start) / step), 0);
}

function countUp(start: number, end: number, step: number): bigint[] {
  return Array.from({ length: countOf(start, end, step) }, (_, index) => BigInt(start + index * step));
}
