/** A text, even in quotes that are escaped as inside YAML's; Go's raw string or comment; or a delimiter. */
const PART =
  /\\".*?(?:\\"|$)|"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|`[^`]*`?|\/\*.*?(?:\*\/|$)|\{\{|\}\}/gs;
/** One of our names without a dot in front. To Go it would be a function, which no program has. */
const OURS = /(?<![\w.$])((values|env|secrets)[.[]|profile\b)/;
/** A field or variable, a raw string or comment, or a function given an argument without brackets. */
const GO_SYNTAX = /(?:^|[\s(|,=])\.(?!\d|\w+\()|[$`]|^\s*(?:(?:with|range|if)\s+)?(?!not\b)\w+\s+""/;
const GO_KEYWORD = /^\s*(end|else|break|continue)\s*-?$/;
const SLIP = /(?:^|[\s(|,=$])\.(values|env|secrets)[.[]/;

/** A `{{ }}` that is meant for another program. */
export interface GoTemplate {
  end: number;
  /** The name of ours that it has with a dot in front, as Helm would write it. */
  slip?: string;
}

/** The Go template whose inside starts at `from`, if that is what it is. A bare keyword is one only after another. */
export function goTemplateAt(text: string, from: number, afterGo: boolean): GoTemplate | undefined {
  const { code, end } = outline(text, from);
  const isGo = !OURS.test(code) && (GO_SYNTAX.test(code) || (afterGo && GO_KEYWORD.test(code)));
  return isGo ? { end, slip: SLIP.exec(code)?.[1] } : undefined;
}

/** The inside of a `{{ }}` with its texts and comments emptied, since those may hold anything. */
function outline(text: string, from: number): { code: string; end: number } {
  let [code, at] = ["", from];
  PART.lastIndex = from;
  for (let match; (match = PART.exec(text)) && match[0] !== "{{"; at = PART.lastIndex) {
    code += text.slice(at, match.index);
    if (match[0] === "}}") return { code, end: PART.lastIndex };
    // A quote that is never closed would hide all later tags.
    if (PART.lastIndex === text.length) return { code: "", end: from };
    code += "`/".includes(match[0][0]) ? "``" : '""';
  }
  // A brace is missing, and what follows the line is not part of it.
  const next = text.indexOf("{{", at);
  const end = next === -1 ? text.length : next;
  return { code: (code + text.slice(at, end)).split(/[}\n]/, 1)[0], end };
}
