/** A name, literal or operator of Jinja's, or a bracket with all that it holds. */
export interface Token {
  type: "name" | "literal" | "operator" | "group";
  /** For a group, its opening bracket. */
  text: string;
  inner?: Token[];
}

export const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

const TOKEN =
  /\s*(?:([A-Za-z_]\w*)|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d\w*(?:\.\d\w*)?(?:(?<=\d[eE])[-+]\d+)?)|(\*\*|\/\/|[=!<>]=|\S))/ys;
const TAG_ENDS = { "{{": /\s*([-+]?\}\})/y, "{%": /\s*([-+]?%\})/y };
const MAX_BRACKETS = 50;

export interface Tokenized {
  tokens: Token[];
  /** The closing delimiter, with its whitespace control. */
  close: string;
  end: number;
}

/** Reads the inside of a tag that starts at `from`. Undefined if its brackets or the tag itself do not close. */
export function tokenize(text: string, from: number, open: "{{" | "{%"): Tokenized | undefined {
  const root: Token = { type: "group", text: "", inner: [] };
  const groups = [root];
  const tagEnd = TAG_ENDS[open];
  for (let at = from; groups.length <= MAX_BRACKETS; at = TOKEN.lastIndex) {
    tagEnd.lastIndex = TOKEN.lastIndex = at;
    const close = groups.length === 1 ? tagEnd.exec(text) : null;
    if (close) return { tokens: root.inner!, close: close[1], end: tagEnd.lastIndex };
    const match = TOKEN.exec(text);
    if (!match) break;
    const [, name, literal, operator] = match;
    const group = groups[groups.length - 1];
    if (name) group.inner!.push({ type: "name", text: name });
    // Guards repeat literals, which must not add lines.
    else if (literal) group.inner!.push({ type: "literal", text: literal.replaceAll("\n", "\\n") });
    else if (CLOSERS[operator]) {
      groups.push({ type: "group", text: operator, inner: [] });
      group.inner!.push(groups[groups.length - 1]);
    } else if (operator === CLOSERS[group.text]) groups.pop();
    else if (")]}".includes(operator)) break;
    else group.inner!.push({ type: "operator", text: operator });
  }
}

/** Tokens as people would write them, for messages. */
export function spell(tokens: readonly Token[]): string {
  return tokens.map(({ text, inner }) => inner ? text + spell(inner) + CLOSERS[text] : text).join("");
}

export function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) token.text === "," ? parts.push([]) : parts.at(-1)!.push(token);
  return parts.filter((part) => part.length > 0);
}

/** What some tokens say, if they are one text without escapes. */
export function plainText(tokens: readonly Token[] = []): string | undefined {
  return tokens.length === 1 ? /^["']([^\\]*)["']$/.exec(tokens[0].text)?.[1] : undefined;
}

/** Whether a name stands among some tokens, other than as a key. */
export function mentions(tokens: readonly Token[], name: string): boolean {
  return tokens.some(({ text, inner }, at) =>
    inner ? mentions(inner, name) : text === name && tokens[at - 1]?.text !== "."
  );
}
