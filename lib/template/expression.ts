import { fail } from "../base/fault.ts";
import type { Tokens } from "./tokens.ts";

/**
 * A Jinja expression. The tree goes only as deep as nyl has to look: operators and their precedence are the engine's
 * business. `values.port + 1 | abs` is a compound of the key `values.port`, a `+` and the filter `1 | abs`.
 */
export type Expression = Literal | Name | Key | CallExpression | Conditional | Compound;

interface Node {
  /** As it stands in the file, for messages. */
  written: string;
}

interface Literal extends Node {
  type: "literal";
  /** What it says, if it is a text without escapes. */
  text?: string;
}

interface Name extends Node {
  type: "name";
  name: string;
}

/** `subject.name` or `subject[key]`. */
export interface Key extends Node {
  type: "key";
  subject: Expression;
  key: Expression;
}

/** `subject(args)`, `subject.name(args)`, `subject | name(args)` or `subject is name(args)`. */
export interface CallExpression extends Node {
  type: "call" | "method" | "filter" | "test" | "negated test";
  subject: Expression;
  name: string;
  args: Argument[];
}

export interface Argument {
  /** The `width` of `width=4`, or the stars of `*list` and `**mapping`. */
  name?: string;
  value: Expression;
}

interface Conditional extends Node {
  type: "conditional";
  then: Expression;
  condition: Expression;
  otherwise?: Expression;
}

/** Operators with their operands, a list, a tuple, a mapping or a slice. */
interface Compound extends Node {
  type: "compound";
  parts: Part[];
}

/** Jinja's own syntax, or an expression that stands in it. */
export type Part = string | Expression;

const CONSTANTS = ["true", "false", "none", "True", "False", "None"];
const OPERATORS = "+ - * / // % ** ~ == != < <= > >= and or in".split(" ");
const KEYWORDS = ["and", "or", "not", "in", "is", "if", "else"];
const MAX_LINKS = 100;

export function parseExpression(tokens: Tokens, links: number = 0): Expression {
  const start = tokens.position;
  let then = parseOperation(tokens);
  while (tokens.skip("if")) {
    refuseLongChain(++links);
    const condition = parseOperation(tokens);
    const otherwise = tokens.skip("else") ? parseExpression(tokens, links) : undefined;
    then = { type: "conditional", then, condition, otherwise, written: tokens.writtenSince(start) };
  }
  return then;
}

/** An expression that stops at `if`, as the list of a `for` does. */
export function parseOperation(tokens: Tokens): Expression {
  const start = tokens.position;
  const parts: Part[] = [];
  for (let operator: string | undefined = ""; operator !== undefined;) {
    if (operator) parts.push(operator);
    while (tokens.skip("not")) parts.push("not");
    const operand = tokens.position;
    parts.push(parseFilters(tokens, parseValue(tokens), operand));
    operator = tokens.skip("not") ? `not ${tokens.expect("in")}` : tokens.skip(...OPERATORS);
  }
  return parts.length === 1 ? parts[0] as Expression : compound(parts, tokens, start);
}

/** The filters and tests that follow `subject`, which started at the token `start`. */
export function parseFilters(tokens: Tokens, subject: Expression, start: number): Expression {
  for (let links = 1; tokens.isAt("|", "is"); links++) {
    refuseLongChain(links);
    subject = parseFilter(tokens, subject, start, tokens.take().text === "is");
  }
  return subject;
}

/** One filter or test, from its name on. */
export function parseFilter(tokens: Tokens, subject: Expression, start: number, isTest: boolean): CallExpression {
  const type = !isTest ? "filter" : tokens.skip("not") ? "negated test" : "test";
  const name = tokens.take("name").text;
  const next = tokens.peek();
  const startsValue = next && (next.type === "symbol" ? tokens.isAt("[", "{", "-") : !tokens.isAt(...KEYWORDS));
  const args = tokens.skip("(") ? parseArguments(tokens) : isTest && startsValue ? [{ value: parseValue(tokens) }] : [];
  return { type, subject, name, args, written: tokens.writtenSince(start) };
}

/** A name, literal or bracket with its signs, keys and calls. */
function parseValue(tokens: Tokens): Expression {
  const signed = tokens.position;
  const signs: Part[] = [];
  while (tokens.skip("-")) signs.push("-");
  const start = tokens.position;
  let value = parsePrimary(tokens);
  for (let links = 1; tokens.isAt(".", "[", "("); links++) {
    refuseLongChain(links);
    value = parseLink(tokens, value, start);
  }
  return signs.length === 0 ? value : compound([...signs, "(", value, ")"], tokens, signed);
}

function parseLink(tokens: Tokens, subject: Expression, start: number): Expression {
  const call = (type: CallExpression["type"], name: string): CallExpression => (
    { type, subject, name, args: parseArguments(tokens), written: tokens.writtenSince(start) }
  );
  if (tokens.skip("(")) return call("call", "");
  if (tokens.skip(".")) {
    const isIndex = /^\d+$/.test(tokens.peek()?.text ?? "");
    const { text } = tokens.take(isIndex ? "literal" : "name");
    if (!isIndex && tokens.skip("(")) return call("method", text);
    const key: Literal = isIndex ? { type: "literal", written: text } : { type: "literal", written: `"${text}"`, text };
    return { type: "key", subject, key, written: tokens.writtenSince(start) };
  }
  const inside: Part[] = [];
  tokens.expect("[");
  do inside.push(tokens.skip(":") ?? parseExpression(tokens)); while (!tokens.skip("]"));
  if (inside.includes(":")) return compound(["(", subject, ")[", ...inside, "]"], tokens, start);
  if (inside.length > 1) fail("syntax error: a key is one value");
  return { type: "key", subject, key: inside[0] as Expression, written: tokens.writtenSince(start) };
}

function parsePrimary(tokens: Tokens): Expression {
  const start = tokens.position;
  if (tokens.skip("[")) {
    return compound(["[", ...tokens.list("]", () => [parseExpression(tokens), ","]).flat(), "]"], tokens, start);
  }
  if (tokens.skip("{")) {
    const entry = (): Part[] => [parseExpression(tokens), tokens.expect(":"), parseExpression(tokens), ","];
    return compound(["{", ...tokens.list("}", entry).flat(), "}"], tokens, start);
  }
  if (tokens.skip("(")) {
    const items = tokens.list(")", () => parseExpression(tokens));
    if (items.length === 1 && tokens.peek(-2)!.text !== ",") return items[0];
    return compound(["(", ...items.flatMap((item) => [item, ","]), ")"], tokens, start);
  }
  if (tokens.peek()?.type === "symbol" || tokens.isAt(...KEYWORDS)) tokens.refuse();
  const { type, text } = tokens.take();
  if (type === "name" && !CONSTANTS.includes(text)) return { type: "name", name: text, written: text };
  // Texts that stand side by side are one.
  if (/^["']/.test(text)) { while (/^["']/.test(tokens.peek()?.text ?? "")) tokens.take(); }
  const written = tokens.writtenSince(start);
  return { type: "literal", written, text: written === text ? /^["']([^\\]*).$/.exec(text)?.[1] : undefined };
}

function parseArguments(tokens: Tokens): Argument[] {
  return tokens.list(")", () => {
    const isNamed = tokens.peek(1)?.text === "=";
    const name = isNamed ? tokens.take("name").text : tokens.skip("*", "**");
    if (isNamed) tokens.take();
    return { name, value: parseExpression(tokens) };
  });
}

function compound(parts: Part[], tokens: Tokens, start: number): Compound {
  return { type: "compound", parts, written: tokens.writtenSince(start) };
}

function refuseLongChain(links: number): void {
  if (links > MAX_LINKS) fail("the expression is too long", { hint: "Split it with {% set %}." });
}

/** What an expression says, if it is a text that is written out. */
export function textIn(expression: Expression | undefined): string | undefined {
  return expression?.type === "literal" ? expression.text : undefined;
}

export function isFilter(
  expression: Expression,
  ...names: string[]
): expression is CallExpression & { type: "filter" } {
  return expression.type === "filter" && names.includes(expression.name);
}

/** Each expression among some parts, and each within those. */
export function nodesIn(parts: readonly (Part | undefined)[]): Expression[] {
  const nodes = parts.filter((part) => typeof part === "object");
  // The loop also visits the nodes that it adds.
  for (const node of nodes) for (const part of partsOf(node)) if (typeof part === "object") nodes.push(part);
  return nodes;
}

function partsOf(expression: Expression): (Part | undefined)[] {
  if (expression.type === "literal" || expression.type === "name") return [];
  if (expression.type === "compound") return expression.parts;
  if (expression.type === "conditional") return [expression.then, expression.condition, expression.otherwise];
  if (expression.type === "key") return [expression.subject, expression.key];
  return [expression.subject, ...expression.args.map(({ value }) => value)];
}

/** Every variable that some parts name. Keys, filters and the names of arguments are not variables. */
export function namesIn(parts: readonly (Part | undefined)[]): string[] {
  return referencesIn(parts).map(([name]) => name);
}

/** Each of those variables with the keys that are spelt out after it: `a.b[c]` gives `[a, b]` and `[c]`. */
export function referencesIn(parts: readonly (Part | undefined)[]): string[][] {
  return parts.flatMap((part) => {
    if (part === undefined || typeof part === "string") return [];
    if (part.type === "name") return [[part.name]];
    if (part.type !== "key") return referencesIn(partsOf(part));
    const keys: string[] = [];
    let start: Expression = part;
    for (; start.type === "key" && textIn(start.key) !== undefined; start = start.subject) {
      keys.push(textIn(start.key)!);
    }
    if (start.type === "name") return [[start.name, ...keys.reverse()]];
    return referencesIn(start === part ? partsOf(part) : [start]);
  });
}
