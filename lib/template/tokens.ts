import { fail } from "../base/fault.ts";

/** A name, literal or symbol of Jinja's, and where it stands in the file. */
export interface Token {
  type: "name" | "literal" | "symbol";
  text: string;
  start: number;
}

const TOKEN =
  /\s*(?:([A-Za-z_]\w*)|("[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|\d\w*(?:\.\d\w*)?(?:(?<=\d[eE])[-+]\d+)?)|(\*\*|\/\/|[=!<>]=|\{\{|\S))/ys;
const SYMBOL = /^(?:[-+*/%~<>=.,:|()[\]{}]|\*\*|\/\/|[=!<>]=)$/;
const TAG_ENDS = { "{": /\s*([-+]?\}\})/y, "%": /\s*([-+]?%\})/y };
const MAX_BRACKETS = 50;

export interface Tokenized {
  tokens: Token[];
  /** The closing delimiter, with its whitespace control. Undefined if something that is not Jinja came first. */
  close?: string;
  /** How far the text was read. */
  end: number;
}

/** Reads the inside of the tag that `open` starts at `start`. */
export function tokenize(text: string, start: number, open: string): Tokenized {
  const tokens: Token[] = [];
  const tagEnd = TAG_ENDS[open[1] as "{" | "%"];
  for (let at = start + open.length, depth = 0;; at = TOKEN.lastIndex) {
    tagEnd.lastIndex = TOKEN.lastIndex = at;
    const close = depth === 0 ? tagEnd.exec(text) : null;
    if (close) return { tokens, close: close[1], end: tagEnd.lastIndex };
    const [, name, literal, symbol] = TOKEN.exec(text) ?? [];
    const token = name ?? literal ?? symbol;
    if (token === undefined || symbol === '"' || symbol === "'") return { tokens, end: text.length };
    tokens.push({
      type: name ? "name" : literal ? "literal" : "symbol",
      text: token,
      start: TOKEN.lastIndex - token.length,
    });
    if (!symbol) continue;
    depth += "([{".includes(symbol) ? 1 : ")]}".includes(symbol) ? -1 : 0;
    if (!SYMBOL.test(symbol) || depth < 0 || depth > MAX_BRACKETS) return { tokens, end: TOKEN.lastIndex };
  }
}

/** Hands the tokens of one tag to a parser. */
export class Tokens {
  readonly #text: string;
  readonly #tokens: readonly Token[];
  position: number = 0;

  constructor(text: string, tokens: readonly Token[]) {
    this.#text = text;
    this.#tokens = tokens;
  }

  peek(ahead: number = 0): Token | undefined {
    return this.#tokens[this.position + ahead];
  }

  /** Whether the next token is one of `texts`. */
  isAt(...texts: string[]): boolean {
    return texts.includes(this.peek()?.text as string);
  }

  /** Takes the next token if it is one of `texts`. */
  skip(...texts: string[]): string | undefined {
    return this.isAt(...texts) ? this.take().text : undefined;
  }

  take(type?: Token["type"]): Token {
    const token = this.peek();
    if (!token || token.type !== (type ?? token.type)) this.refuse();
    this.position++;
    return token;
  }

  expect(text: string): string {
    return this.skip(text) ?? this.refuse();
  }

  /** Reads items with commas between them, and the bracket that follows them. */
  list<T>(closer: string, readItem: () => T): T[] {
    const items: T[] = [];
    while (!this.skip(closer)) {
      items.push(readItem());
      if (!this.isAt(closer)) this.expect(",");
    }
    return items;
  }

  /** What has been taken since `position`, as the user wrote it. */
  writtenSince(position: number): string {
    const last = this.#tokens[this.position - 1];
    return this.#text.slice(this.#tokens[position].start, last.start + last.text.length);
  }

  refuse(): never {
    const token = this.peek();
    fail(`syntax error: unexpected ${!token ? "end of the tag" : token.type === "literal" ? "value" : token.text}`);
  }
}
