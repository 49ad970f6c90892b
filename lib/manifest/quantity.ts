// Kubernetes' amounts of processor time, memory and storage, such as 250m, 512Mi or 1e9.

import type { FieldPath } from "../base/data.ts";

const PARTS = /^\s*(?=\S)([-+]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d+))?\s*$/;
const BINARY_PREFIXES = "KMGTPE";
const POWERS_OF_TEN: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
/** Far beyond any real amount. It keeps `1e999999999` from filling the memory. */
const MOST_DIGITS = 400;

/** One whole unit, in what `amountOf` returns. */
export const ONE_UNIT: bigint = 10n ** 9n;

export function isQuantity(text: string): boolean {
  return PARTS.test(text);
}

/**
 * A quantity in billionths, rounded away from zero as Kubernetes does. Undefined if the value is no quantity.
 *
 *     amountOf("250m") === 250_000_000n
 */
export function amountOf(value: unknown): bigint | undefined {
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "bigint") return undefined;
  const parts = PARTS.exec(String(value));
  if (!parts) return undefined;
  const [, sign, whole, fraction = "", binaryPrefix, decimalPrefix, exponent = "0"] = parts;
  const power = 9 - fraction.length + (decimalPrefix ? POWERS_OF_TEN[decimalPrefix] : Number(exponent));
  if (Math.abs(power) > MOST_DIGITS || whole.length > MOST_DIGITS) return undefined;
  const factor = binaryPrefix ? 1024n ** BigInt(BINARY_PREFIXES.indexOf(binaryPrefix) + 1) : 1n;
  const digits = BigInt(whole + fraction) * factor;
  const scale = 10n ** BigInt(Math.abs(power));
  const size = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === "-" ? -size : size;
}

/** Whether both values are quantities, and of the same amount, as `1000m` and `1` are. */
export function sameQuantity(a: unknown, b: unknown): boolean {
  const amount = amountOf(a);
  return amount !== undefined && amount === amountOf(b);
}

const QUANTITY_FIELD =
  /(?:^|\.)(?:(?:resources\.(?:limits|requests)|overhead|podFixed|spec\.(?:hard|capacity)|spec\.limits\.\d+\.\w+)\..+|emptyDir\.sizeLimit|resourceFieldRef\.divisor|target\.(?:value|averageValue))$/;

/** Whether Kubernetes' own kinds have a quantity at a path. A custom resource may keep the same text as it is. */
export function isQuantityField(path: FieldPath): boolean {
  return path[0] !== "data" && !path.includes("metadata") && QUANTITY_FIELD.test(path.join("."));
}
