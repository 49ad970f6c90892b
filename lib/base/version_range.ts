/**
 * Versions and ranges by the rules of Masterminds/semver, the Go library that Helm and Argo CD use. npm's rules pick
 * other versions: to npm, `v1.3` is no version, `!=` no operator, and `>=0.0.0-0` does not admit `1.1.0-rc.1`.
 */

import { compareText } from "./data.ts";

interface Version {
  /** Major, minor and patch. */
  numbers: number[];
  /** The parts of `rc.1` in `1.0.0-rc.1`; none for a release. */
  prerelease: string[];
}

/** One condition of a range, such as `>=1.2`. `given` counts the numbers before the first that is open or missing. */
interface Condition {
  operator: string;
  bound: Version;
  given: number;
}

const SUFFIXES = String.raw`(?:-([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?`;
const VERSION = new RegExp(String.raw`^v?(\d+(?:\.\d+){0,2})${SUFFIXES}$`);
const CONDITION = new RegExp(
  String.raw`^(|!?=|[<>]=?|=[<>]|~>?|\^)v?((?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2})${SUFFIXES}$`,
);

/** Whether `text` is one version, such as `1.2.3` or `v1.3`. */
export function isVersion(text: string): boolean {
  return parseVersion(text) !== undefined;
}

export function isRange(text: string): boolean {
  return parseRange(text) !== undefined;
}

/** False too if either cannot be read. */
export function satisfies(version: string, range: string): boolean {
  return highestSatisfying([version], range) !== undefined;
}

/** The highest of `candidates` within `range`. Candidates that are no versions are passed over. */
export function highestSatisfying(candidates: readonly string[], range: string): string | undefined {
  const alternatives = parseRange(range) ?? [];
  let best: { text: string; version: Version } | undefined;
  for (const text of candidates) {
    const version = parseVersion(text);
    if (!version || !alternatives.some((conditions) => meetsAll(version, conditions))) continue;
    if (!best || compare(version, best.version) > 0) best = { text, version };
  }
  return best?.text;
}

function parseVersion(text: string): Version | undefined {
  const [, numbers, prerelease] = VERSION.exec(text) ?? [];
  return numbers === undefined ? undefined : versionOf(numbers.split("."), prerelease);
}

function versionOf(numbers: string[], prerelease: string | undefined): Version | undefined {
  const parts = prerelease?.split(".") ?? [];
  if (parts.some((part) => /^0\d+$/.test(part))) return undefined;
  return { numbers: [0, 1, 2].map((index) => Number(numbers[index] ?? 0)), prerelease: parts };
}

/** The alternatives between `||`, each a list of conditions that must all hold. */
function parseRange(text: string): Condition[][] | undefined {
  const alternatives = text.replace(/\s+/g, " ").split("||").map((alternative) =>
    alternative.trim()
      .replace(/(?<![^ ,])([^ ,]+) - ([^ ,]+)/g, ">=$1 <=$2")
      .replace(/([=<>~^]) /g, "$1")
      .split(/ ?, ?| /).map(parseCondition)
  );
  return alternatives.flat().includes(undefined) ? undefined : alternatives as Condition[][];
}

function parseCondition(text: string): Condition | undefined {
  const [, operator, written, prerelease] = CONDITION.exec(text) ?? [];
  if (written === undefined) return undefined;
  const numbers = written.split(/[xX*]/)[0].match(/\d+/g) ?? [];
  const bound = versionOf(numbers, prerelease);
  return bound && { operator, bound, given: numbers.length };
}

/** A pre-release counts only where some condition names one. */
function meetsAll(version: Version, conditions: Condition[]): boolean {
  if (version.prerelease.length > 0 && conditions.every(({ bound }) => bound.prerelease.length === 0)) return false;
  return conditions.every((condition) => meets(version, condition));
}

function meets(version: Version, { operator, bound, given }: Condition): boolean {
  const order = compare(version, bound);
  const orderOfFirst = (count: number): number => compareNumbers(version, bound, count);
  const staysWithin = (count: number): boolean => order >= 0 && orderOfFirst(count) === 0;
  // To a bound such as 1.2, every 1.2.x is level.
  const isPartial = given === 1 || given === 2;
  const coarseOrder = isPartial ? orderOfFirst(given) : order;
  switch (operator) {
    case ">":
      return coarseOrder > 0;
    case ">=":
    case "=>":
      return order >= 0;
    case "<":
      return order < 0;
    case "<=":
    case "=<":
      return (given === 0 ? orderOfFirst(2) : coarseOrder) <= 0;
    case "!=":
      return coarseOrder !== 0 || (given === 2 && comparePrereleases(version.prerelease, bound.prerelease) !== 0);
    case "~":
    case "~>":
      return staysWithin(isPartial ? given : bound.numbers.some((it) => it > 0) ? 2 : 0);
    case "^":
      return staysWithin(Math.min([...bound.numbers, 1].findIndex((it) => it > 0) + 1, given || 3));
    default:
      return given === 3 ? order === 0 : staysWithin(given);
  }
}

function compare(a: Version, b: Version): number {
  return compareNumbers(a, b, 3) || comparePrereleases(a.prerelease, b.prerelease);
}

function compareNumbers(a: Version, b: Version, count: number): number {
  return a.numbers.slice(0, count).map((it, index) => it - b.numbers[index]).find((it) => it !== 0) ?? 0;
}

/** A release is above its pre-releases. Within those, numbers are below words, and a longer list is above its start. */
function comparePrereleases(a: string[], b: string[]): number {
  if (a.length === 0 || b.length === 0) return b.length - a.length;
  const orders = a.slice(0, b.length).map((part, index) => {
    const [isNumber, otherIsNumber] = [part, b[index]].map((it) => /^\d+$/.test(it));
    if (isNumber !== otherIsNumber) return isNumber ? -1 : 1;
    return isNumber ? Number(part) - Number(b[index]) : compareText(part, b[index]);
  });
  return orders.find((it) => it !== 0) ?? a.length - b.length;
}
