import { fail } from "../../base/fault.ts";
import { plainText, splitAtCommas, type Token } from "./tokens.ts";

const MAY_FIND_NOTHING = new Set(["first", "last", "min", "max", "attr"]);
/** The filters that look at an attribute of each item, and whether its name may also be their first argument. */
const ATTRIBUTE_FILTERS = new Map<string, "first" | "named">([
  ["selectattr", "first"],
  ["rejectattr", "first"],
  ["groupby", "first"],
  ["map", "named"],
  ["sort", "named"],
  ["unique", "named"],
]);
const MAX_LINKS = 100;

/** One of the things that can follow a value: `.key`, `[key]`, `.method()`, `()` or `| filter()`. */
export interface Link {
  type: "key" | "call" | "filter";
  tokens: Token[];
  /** Of the key or the filter, if it is written out. */
  name?: string;
  /** The bracket in which it ends, if any. */
  bracket?: Token;
}

export function linkAt(tokens: readonly Token[], at: number): Link | undefined {
  const [first, second, third] = tokens.slice(at, at + 3);
  if (first?.text === "(") return { type: "call", tokens: [first], bracket: first };
  if (first?.text === "[") return { type: "key", tokens: [first], name: plainText(first.inner!), bracket: first };
  if ((first?.text !== "." && first?.text !== "|") || !second || second.inner || second.type === "operator") return;
  const bracket = third?.text === "(" ? third : undefined;
  const type = first.text === "|" ? "filter" : bracket ? "call" : "key";
  return { type, tokens: bracket ? [first, second, bracket] : [first, second], name: second.text, bracket };
}

/** The links that follow each other from `from` on. */
export function linksAt(tokens: readonly Token[], from: number, withFilters: boolean): Link[] {
  const links: Link[] = [];
  for (let at = from, link; (link = linkAt(tokens, at)); at += link.tokens.length) {
    if (link.type === "filter" && !withFilters) break;
    if (links.push(link) > MAX_LINKS) fail("the expression is too long", { hint: "Split it with {% set %}." });
  }
  return links;
}

export function tokenCount(links: readonly Link[]): number {
  return links.reduce((count, link) => count + link.tokens.length, 0);
}

/** Turns `| default(a) | default(b)` into `| default((a) | default(b))`. The engine takes an undefined `a` for "". */
export function withDefaultsNested(links: readonly Link[]): Link[] {
  return links.reduceRight((later: Link[], link) => {
    const { bracket, tokens } = link;
    const nests = bracket && later.length > 0 && isDefault(link) && isDefault(later[0]);
    if (!nests || bracket.inner!.some(({ text }) => text === ",")) return [link, ...later];
    const nested = { ...bracket, inner: [bracket, ...later[0].tokens] };
    return [{ ...link, tokens: tokens.with(-1, nested), bracket: nested }, ...later.slice(1)];
  }, []);
}

export function isDefault({ type, name }: Link): boolean {
  return type === "filter" && (name === "default" || name === "d");
}

export function mayFindNothing({ type, name }: Link): boolean {
  return type === "key" || (type === "filter" && MAY_FIND_NOTHING.has(name!));
}

export function argumentsOf({ bracket }: Link): Token[][] {
  return splitAtCommas(bracket?.inner ?? []);
}

/** The attribute that a filter takes from each item, unless it is told what to do about an item that lacks it. */
export function neededAttribute(link: Link): Token[] | undefined {
  if (link.type !== "filter" || !ATTRIBUTE_FILTERS.has(link.name!)) return undefined;
  const all = argumentsOf(link);
  const named = (name: string): Token[] | undefined =>
    all.find(([key, sign]) => key.text === name && sign?.text === "=")?.slice(2);
  if (named("default") || /^(un)?defined$/.test(plainText(all[1]) ?? "")) return undefined;
  return named("attribute") ?? (ATTRIBUTE_FILTERS.get(link.name!) === "first" ? all[0] : undefined);
}
