const QUOTED = /\\?"[^"]*(?:"|$)|'[^']*(?:'|$)/g;
const OURS = /^\s*(values|env|secrets)[.[]/;
/** A field or variable, a raw string, a comment, or a function given an argument without brackets. */
const GO_SYNTAX = /(?:^|[\s(|,=])\.(?!\d|\w+\()|[$`]|^\s*\/\*|^\s*(?!not\b)\w+\s+""/;
const GO_KEYWORD = /^\s*(end|else|break|continue)\s*-?$/;
const SLIP = /(?:^|[\s(|,=$])\.(values|env|secrets)[.[]/;

/** Whether what stands between `{{` and `}}` is a Go template. A bare keyword is one only after another. */
export function isGoTemplate(inside: string, afterGo: boolean): boolean {
  const code = inside.replace(QUOTED, '""');
  return !OURS.test(code) && (GO_SYNTAX.test(code) || (afterGo && GO_KEYWORD.test(code)));
}

/** The name of ours that a Go template has with a dot in front, as Helm would write it. */
export function slipIn(goTemplate: string): string | undefined {
  return SLIP.exec(goTemplate.replace(QUOTED, '""'))?.[1];
}
