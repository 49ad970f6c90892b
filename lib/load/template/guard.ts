import { own } from "../../base/data.ts";
import { FILTERS } from "./filters.ts";
import { CLOSERS, spell, type Token } from "./tokens.ts";

// The engine's strict mode lets an undefined value through filters, `~` and comparisons, and never says which name
// it was. So each reference is rewritten to test itself, step by step, and to call `__undefined` where it fails.

/** One step of a reference that may turn out undefined. */
export interface Step {
  /** As the user wrote it, up to and including this step. */
  written: string;
  /** The same for the step before, unless this is the first. */
  parent?: string;
  key: string;
}

export interface Guarding {
  /** Registers a step, and returns the number that `__undefined` will be called with. */
  register(step: Step): number;
  /**
   * Told of each use of a name, with the key that follows it if that is written out. Returns the name's value if that
   * is known before rendering, which saves testing it.
   */
  use(name: string, key: string | undefined): unknown;
}

const KEYWORDS = new Set("and or not in is if else recursive true false none True False None".split(" "));
const MAY_FIND_NOTHING = new Set(["first", "last", "min", "max", "attr"]);

/** The text of an expression, with its references guarded. */
export function guardExpression(tokens: readonly Token[], guarding: Guarding): string {
  let text = "";
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at];
    const before = tokens[at - 1]?.text === "not" ? tokens[at - 2]?.text : tokens[at - 1]?.text;
    const isOperand = token.type === "name"
      ? !KEYWORDS.has(token.text) && before !== "is" && before !== "|" && tokens[at + 1]?.text !== "="
      : token.type !== "operator";
    const operand = isOperand ? guardOperand(tokens, at, guarding) : { text: token.text, end: at + 1 };
    text += ` ${operand.text}`;
    at = operand.end;
  }
  return text;
}

interface Check extends Step {
  code: string;
  parentCode?: string;
}

/** A name, literal or bracket with the attributes, subscripts, calls and filters that follow it. */
function guardOperand(tokens: readonly Token[], start: number, guarding: Guarding): { text: string; end: number } {
  const head = tokens[start];
  const isVariable = head.type === "name" && tokens[start + 1]?.text !== "(";
  const guarded = ({ text, inner }: Token): string =>
    inner ? text + guardExpression(inner, guarding) + ` ${CLOSERS[text]}` : text;

  let at = start + 1;
  let known = isVariable ? guarding.use(head.text, keyAt(tokens, at)) : undefined;
  let code = guarded(head);
  let checks: Check[] = isVariable && known === undefined ? [{ code, written: code, key: code }] : [];
  if (isVariable && known === SECRETS) [code, known] = ["__secrets()", undefined];

  const extend = (more: string, length: number, key?: string): void => {
    const [parentCode, parent] = [code, spell(tokens.slice(start, at))];
    code += more;
    at += length;
    known = key === undefined ? undefined : own(known, key);
    if (known !== undefined) return;
    checks.push({ code, parentCode, parent, written: spell(tokens.slice(start, at)), key: key ?? "" });
  };
  const seal = (): void => {
    code = sealed(code, checks, allowsUndefined(tokens, at), guarding);
    [checks, known] = [[], undefined];
  };

  for (let token; (token = tokens[at]);) {
    const named = tokens[at + 1]?.type === "name" ? tokens[at + 1].text : undefined;
    const call = tokens[at + 2]?.text === "(" ? tokens[at + 2] : undefined;
    if (token.text === "[") extend(guarded(token), 1, keyAt(tokens, at));
    else if (token.text === "." && named && !call) extend(`.${named}`, 2, named);
    else if (token.text === "(" || (named && (token.text === "." || token.text === "|"))) {
      seal();
      // Our filters take JSON, the one form in which null and large integers reach them intact.
      const name = token.text === "|" && Object.hasOwn(FILTERS, named!) ? `tojson|__${named}` : named;
      const more = token.text === "(" ? guarded(token) : token.text + name + (call ? guarded(call) : "");
      const length = token.text === "(" ? 1 : call ? 3 : 2;
      if (token.text === "|" && MAY_FIND_NOTHING.has(named!)) extend(more, length);
      else [code, at] = [code + more, at + length];
      if (named === "map" && call?.inner?.length === 3 && call.inner[0].text === "attribute") {
        const step = guarding.register({ written: spell(tokens.slice(start, at)), key: "" });
        code = `(__undefined(${step})._ if ${code}|select("undefined")|list else ${code})`;
      }
    } else break;
  }
  seal();
  return { text: code, end: at };
}

/** What `Guarding.use` returns for the name whose value has to be fetched while rendering. */
export const SECRETS = Symbol("secrets");

/** The key in a `.key` or `["key"]` at this position, unless it names a method. */
function keyAt(tokens: readonly Token[], at: number): string | undefined {
  const { text, inner } = tokens[at] ?? {};
  if (text === "." && tokens[at + 2]?.text !== "(") return tokens[at + 1]?.text;
  return text === "[" && inner!.length === 1 ? /^["']([^\\]*)["']$/.exec(inner![0].text)?.[1] : undefined;
}

function allowsUndefined(tokens: readonly Token[], at: number): boolean {
  const next = tokens.slice(at, at + 3).map(({ text }) => text).join(" ");
  return /^\| (default|d)\b|^is (not )?(un)?defined\b/.test(next);
}

function sealed(code: string, checks: Check[], optional: boolean, guarding: Guarding): string {
  if (checks.length === 0) return code;
  // `valeus.port | default(80)` is a typo, whereas `values.db.port | default(80)` may lack any step.
  const required = !optional ? checks.length : checks.length > 1 && checks[0].parent === undefined ? 1 : 0;
  const failures = checks.slice(0, required).map(({ code, parentCode, ...step }) => {
    const keys = parentCode === undefined ? "" : `, (${parentCode})|list if (${parentCode}) is mapping else []`;
    return `__undefined(${guarding.register(step)}${keys})._ if ${code} is undefined else `;
  });
  const present = checks.slice(required).map((check) => `${check.code} is defined`).join(" and ");
  return `(${failures.join("")}${present ? `(${code} if ${present})` : code})`;
}
