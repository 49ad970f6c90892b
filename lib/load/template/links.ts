import { fail } from "../../base/fault.ts";
import type { Token } from "./tokens.ts";

const MAY_FIND_NOTHING = new Set(["first", "last", "min", "max", "attr"]);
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

/** `| map(attribute=...)` with no default. */
export function picksAttribute({ type, name, bracket }: Link): boolean {
  if (type !== "filter" || name !== "map") return false;
  const words = bracket?.inner?.map(({ text }) => text) ?? [];
  return words[0] === "attribute" && !words.includes("default");
}

function plainText(tokens: readonly Token[]): string | undefined {
  return tokens.length === 1 ? /^["']([^\\]*)["']$/.exec(tokens[0].text)?.[1] : undefined;
}
