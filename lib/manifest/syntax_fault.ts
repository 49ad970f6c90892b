import { fail } from "../base/fault.ts";

/** What pasting and merging leave in a file. The parser stumbles only some way past it, and blames something else. */
const DEBRIS: [pattern: RegExp, what: string, hint: string][] = [
  [/^(<{7}|={7}|>{7})( |$)/, "a conflict marker", "Resolve the merge conflict."],
  [/^```/, "a Markdown fence", "Remove the lines of backticks."],
  [/^ *(- +)?([\w./-]+:|-)?\u00a0/, "a no-break space", "Replace it with an ordinary space."],
  [/^\/\/ /, "a // comment", "JSON has no comments, and those of YAML start with #."],
];

/** Reports a document that the parser gave up on at `line`, by the likeliest cause. */
export function refuseSyntax(text: string, line: number, reason: string): never {
  const lines = text.split("\n", line + 1);
  for (const [pattern, what, hint] of DEBRIS) {
    const found = lines.findIndex((it) => pattern.test(it));
    if (found !== -1) fail(`invalid YAML: ${what}`, { line: found, hint });
  }
  const hint = /^ *\t/.test(lines[line] ?? "") ? "Indent with spaces, not tabs." : undefined;
  fail(`invalid YAML: ${reason}`, { line, hint });
}
