import { own } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { allHave, getOr, optional, ownFilter, required } from "./checks.ts";
import { FILTERS } from "./filters.ts";
import { namesTest, startsOperand, testsDefinedness } from "./grammar.ts";
import {
  argumentsOf,
  isDefault,
  type Link,
  linkAt,
  linksAt,
  mayFindNothing,
  neededAttribute,
  tokenCount,
  withDefaultsNested,
} from "./links.ts";
import { CLOSERS, plainText, spell, type Token } from "./tokens.ts";

// The engine's strict mode lets an undefined value through filters, `~` and comparisons, and never says which name
// it was. So each reference is rewritten to test itself, step by step.

/** One step of a reference that may turn out undefined. */
export interface Step {
  /** As the user wrote it, up to and including this step. */
  written: string;
  /** The same for the step before, unless this is the first. */
  parent?: string;
  /** Undefined if it is computed. */
  key?: string;
  /** Whether the key is missing from an item of the list `parent`. */
  inItem?: boolean;
}

export interface Guarding {
  /** Registers a step, and returns the number by which the engine will report it. */
  register(step: Step): number;
  /**
   * Told of each use of a name, with the key that follows it if that is written out. Returns the code that stands for
   * the name, and its value if that is known before rendering, which saves testing it.
   */
  use(name: string, key: string | undefined): { code: string; known?: unknown };
}

const MAX_PATH_LENGTH = 200;

/** The text of an expression, with its references guarded. If it is one reference, `lenient` lets that be undefined. */
export function guardExpression(tokens: readonly Token[], guarding: Guarding, lenient: boolean = false): string {
  let text = "";
  for (let at = 0; at < tokens.length;) {
    // A filter that follows no operand belongs to a block or to the result of a test.
    const filter = tokens[at].text === "|" ? linkAt(tokens, at) : undefined;
    if (filter || !startsOperand(tokens, at)) {
      text += ` ${filter ? guardLink(filter, guarding) : tokens[at].text}`;
      at += filter?.tokens.length ?? 1;
      continue;
    }
    const head = tokens[at];
    const isTestArgument = namesTest(tokens, at - 1);
    const links = linksAt(tokens, at + 1, !isTestArgument);
    const end = at + 1 + tokenCount(links);
    const operand: Operand = {
      head,
      links: withDefaultsNested(links),
      mayBeUndefined: testsDefinedness(tokens, end) || (lenient && at === 0 && end === tokens.length),
      enclosed: (isTestArgument && head.text !== "(") || tokens[at - 1]?.text === "-",
    };
    text += ` ${guardOperand(operand, guarding)}`;
    at = end;
  }
  return text;
}

/** A name, literal or bracket with the links that follow it. */
interface Operand {
  head: Token;
  links: Link[];
  mayBeUndefined: boolean;
  /** Whether it needs brackets up to its first filter, as it does after a minus or the name of a test. */
  enclosed: boolean;
}

function guardOperand({ head, links, mayBeUndefined, enclosed }: Operand, guarding: Guarding): string {
  // Whether the value before each link, and the one after the last, may be undefined.
  const tolerated = Array<boolean>(links.length + 1).fill(mayBeUndefined);
  for (let at = links.length - 1; at >= 0; at--) {
    tolerated[at] = links[at].type === "key" ? tolerated[at + 1] : isDefault(links[at]);
  }

  const firstKey = links[0]?.type === "key" ? links[0] : undefined;
  const isVariable = head.type === "name" && links[0]?.tokens[0].text !== "(";
  let { code, known } = isVariable
    ? guarding.use(head.text, firstKey?.name)
    : { code: guardToken(head, guarding, head.text === "(" && tolerated[0] && !firstKey), known: undefined };
  let written = spell([head]);
  /** The reference so far, unguarded, while it consists of plain keys. */
  let path = isVariable ? code : undefined;
  // `valeus.port | default(80)` is a typo, whereas `values.db.port | default(80)` may lack any later step.
  if (isVariable && known === undefined && (firstKey || !tolerated[0])) {
    code = required(code, guarding.register({ written, key: written }));
  }

  links.forEach((link, at) => {
    const [parent, parentPath, spelt] = [written, path, spell(link.tokens)];
    const key = link.type === "key" ? link.name : undefined;
    const isPlain = link.type === "key" && (link.bracket?.inner?.length ?? 1) === 1;
    written += spelt;
    path = path && isPlain && path.length < MAX_PATH_LENGTH ? path + spelt : undefined;
    known = key === undefined ? undefined : own(known, key);
    if (enclosed && link.type === "filter") [code, enclosed] = [`(${code})`, false];
    code = withLink(code, parent, link, guarding);

    if (known !== undefined || !mayFindNothing(link)) return;
    if (!tolerated[at + 1]) code = required(code, guarding.register({ written, parent, key }), parentPath);
    else if (links[at + 1]?.type === "key") code = optional(code);
  });
  return enclosed ? `(${code})` : code;
}

/** `code`, which the user wrote as `parent`, followed by a link. */
function withLink(code: string, parent: string, link: Link, guarding: Guarding): string {
  const attribute = neededAttribute(link);
  if (attribute) {
    const key = plainText(attribute);
    const step = guarding.register({
      written: `${key ?? spell(attribute)} of an item in ${parent}`,
      parent,
      key,
      inItem: true,
    });
    return allHave(code, guardExpression(attribute, guarding), step) + guardLink(link, guarding);
  }
  const [key, fallback, ...more] = link.type === "call" && link.name === "get" ? argumentsOf(link) : [];
  if (!fallback || more.length > 0) return code + guardLink(link, guarding);
  return getOr(code, guardExpression(key, guarding), guardExpression(fallback, guarding));
}

function guardLink({ type, name, tokens, bracket }: Link, guarding: Guarding): string {
  if (type === "filter" && Object.hasOwn(FILTERS, name!)) {
    if (bracket?.inner?.length) fail(`${name} takes no arguments`);
    return ownFilter(name!);
  }
  const code = bracket ? spell(tokens.slice(0, -1)) + guardToken(bracket, guarding, false) : spell(tokens);
  // The engine's result has no length, and prints as "<iterator>".
  return type === "filter" && name === "split" ? `${code}|list` : code;
}

function guardToken({ text, inner }: Token, guarding: Guarding, lenient: boolean): string {
  return inner ? `${text}${guardExpression(inner, guarding, lenient)} ${CLOSERS[text]}` : text;
}
