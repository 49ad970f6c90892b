import { fail } from "../../base/fault.ts";
import {
  type Expression,
  parseExpression,
  parseFilter,
  parseFilters,
  parseOperation,
  type Part,
} from "./expression.ts";
import type { Tokens } from "./tokens.ts";

/** The inside of a `{% %}`. */
export interface Statement {
  /** All that follows the keyword. */
  parts: Part[];
  /** The names that it gives a value. `{% set ns.total = 1 %}` gives none. */
  binds: string[];
  /** For `filter`, and for `set` without `=`: what is made of the block's text, which goes by the name `BODY`. */
  ofBody?: Expression;
}

export const BODY = "__body";

const OPENERS = ["if", "for", "with", "macro", "call", "filter", "block", "autoescape"];
const OTHER_FILES = ["include", "import", "from", "extends"];

/** Whether a word starts one of Jinja's statements. */
export function isKeyword(word: string): boolean {
  return [...OPENERS, ...OTHER_FILES, "set", "raw", "else", "elif", "do"].includes(word.replace(/^end/, ""));
}

export function opensBlock(keyword: string, statement: Statement | undefined): boolean {
  return OPENERS.includes(keyword) || statement?.ofBody !== undefined;
}

/** Reads a statement whose keyword has been taken. */
export function parseStatement(keyword: string, tokens: Tokens): Statement {
  const statement: Statement = { parts: [], binds: [] };
  const { parts, binds } = statement;
  const body: Expression = { type: "name", name: BODY, written: "the block" };

  /** Reads names such as `a, (b, c)` or `ns.total`. */
  function readTargets(...until: string[]): void {
    while (tokens.peek() && !tokens.isAt(...until)) {
      const { type, text } = tokens.take();
      if (type === "name" && !tokens.isAt(".") && parts.at(-1) !== ".") binds.push(text);
      parts.push(text);
    }
  }

  function readParameters(): void {
    parts.push(tokens.expect("("));
    tokens.list(")", () => {
      const { text } = tokens.take("name");
      binds.push(text);
      parts.push(text, ...tokens.skip("=") ? ["=", parseExpression(tokens)] : [], ",");
    });
    parts.push(")");
  }

  if (OTHER_FILES.includes(keyword)) {
    fail(`a template cannot ${keyword === "from" ? "import" : keyword} another`, {
      hint: "List the other file under spec.include in the NylRelease.",
    });
  }
  switch (keyword) {
    case "for":
      readTargets("in");
      binds.push("loop");
      parts.push(tokens.expect("in"), parseOperation(tokens));
      if (tokens.skip("if")) parts.push("if", parseExpression(tokens));
      if (tokens.skip("recursive")) parts.push("recursive");
      break;
    case "set":
      readTargets("=", "|");
      if (tokens.skip("=")) parts.push("=", parseExpression(tokens));
      else statement.ofBody = parseFilters(tokens, body, 0);
      break;
    case "with":
      while (tokens.peek()) {
        readTargets("=");
        parts.push(tokens.expect("="), parseExpression(tokens));
      }
      break;
    case "filter":
      statement.ofBody = parseFilters(tokens, parseFilter(tokens, body, 0, false), 0);
      break;
    case "macro":
      readTargets("(");
      readParameters();
      binds.push("caller");
      break;
    case "call":
      if (tokens.isAt("(")) readParameters();
      parts.push(parseExpression(tokens));
      break;
    case "if":
    case "elif":
    case "autoescape":
    case "do":
      parts.push(parseExpression(tokens));
      break;
    default:
      // The engine knows which of the others exist, and where they may stand.
      while (tokens.peek()) parts.push(tokens.take().text);
  }
  return statement;
}
