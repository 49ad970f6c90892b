import { fail } from "../base/fault.ts";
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
  /** For `include`, `import` and `from`. */
  use?: FileUse;
}

/** What a statement takes from another file. Its one part is the path. */
export interface FileUse {
  /** For `include`, which prints the file: whether it says `ignore missing`. */
  include?: { optional: boolean };
  /** The `m` of `import "a" as m`. */
  module?: string;
  /** The `b` and `c` of `from "a" import b as c`. */
  imports: { name: string; alias: string }[];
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

  switch (keyword) {
    case "extends":
      return fail("a template cannot extend another", { hint: "Import a macro, and pass it the block with call." });
    case "include":
    case "import":
    case "from": {
      parts.push(parseExpression(tokens));
      const { module, imports } = statement.use = parseFileUse(keyword, tokens);
      binds.push(...module ? [module] : imports.map(({ alias }) => alias));
      break;
    }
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

function parseFileUse(keyword: string, tokens: Tokens): FileUse {
  const use: FileUse = { imports: [] };
  const takeName = (): string => tokens.take("name").text;
  if (keyword === "include") use.include = { optional: Boolean(tokens.skip("ignore") && tokens.expect("missing")) };
  else if (keyword === "import") use.module = tokens.expect("as") && takeName();
  else {
    tokens.expect("import");
    do {
      const name = takeName();
      use.imports.push({ name, alias: tokens.skip("as") ? takeName() : name });
    } while (tokens.skip(","));
  }
  // Every file is used with the context.
  if (tokens.skip("with")) tokens.expect("context");
  return use;
}
