// `{#` starts a Jinja comment, but is also Zabbix's `{#FSNAME}` and a closure in Argo Workflows, and `#}` ends a
// shell's `${line##*#}`. Taking two such for a comment would delete all that stands between them.

import { SEPARATOR_LINE } from "../manifest/document.ts";

/** A `#}` that is not the end of a shell expansion. */
const CLOSER = /#\}(?<!\$\{[^{}\s]{0,200}#\})/g;
/** An opener whose own brace is closed on its line, with no `#` before that: `{#FSNAME}` or `{# > 1}`. */
const CLOSED_BRACE = /\{#[^{}\n]*(?:\{[^{}\n]*\}[^{}\n]*){0,20}(?<!#)\}/y;
const OTHER_OPENER = /(?<![${])\{#(?![\w.]+\})/;
const LINE_START = /(?<=(?:^|\n|%\})[ \t]*(?:#[ \t]*)?)/y;
const LINE_END = /[ \t]*(?:\n|$|\{[%#])/y;

function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/** Makes a function that says where the comment at a `{#` ends, or that there is none. Call it in the text's order. */
export function commentReader(text: string): (start: number) => number | "text" | "ambiguous" {
  let end = 0;
  return (start) => {
    if (end < start + 4) end = matchesAt(CLOSER, text, start + 2) ? CLOSER.lastIndex : Infinity;
    const isSpaced = /[-+\s]/.test(text[start + 2]);
    const isClosed = end !== Infinity && matchesAt(CLOSED_BRACE, text, start) && CLOSED_BRACE.lastIndex < end;
    if (end === Infinity || (isClosed && !isSpaced)) return "text";

    const inside = text.slice(start + 2, end - 2);
    const [startsLine, endsLine] = [matchesAt(LINE_START, text, start), matchesAt(LINE_END, text, end)];
    if (startsLine && isSpaced && !isClosed) return end;
    if (OTHER_OPENER.test(inside)) return isClosed ? "text" : "ambiguous";
    if (!inside.includes("\n")) return end;
    // A comment of several lines fills them, or follows a value and stays within its document.
    const followsValue = !isClosed && /\s/.test(text[start - 1]) && !SEPARATOR_LINE.test(inside);
    return endsLine && (startsLine || followsValue) ? end : "ambiguous";
  };
}
