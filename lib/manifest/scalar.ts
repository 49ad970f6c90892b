// Kubernetes reads YAML with go-yaml 2: mostly YAML 1.1, with some 1.2 number forms and without base 60 or dates.

const WORDS = new Map<string, boolean | null>();
for (const [value, words] of [[true, "y yes on true"], [false, "n no off false"], [null, "~ null"]] as const) {
  for (const word of words.split(" ")) {
    for (const form of [word, word.toUpperCase(), word[0].toUpperCase() + word.slice(1)]) WORDS.set(form, value);
  }
}

const SMALL_DECIMAL = /^(?:0|[1-9][0-9]{0,14})$/;
const INTEGER = /^([-+]?)(0x[0-9a-f]+|0b[01]+|0o?[0-7]+|0|[1-9][0-9]*)$/i;
const FLOAT = /^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;

/**
 * What an unquoted scalar means to Kubernetes, or undefined if it is text. An integer that a JavaScript number
 * cannot hold exactly is a bigint; `.inf` and `.nan`, which Kubernetes refuses, are NaN.
 */
export function resolvePlain(text: string): boolean | number | bigint | null | undefined {
  const first = text.charCodeAt(0);
  const numeric = (first >= 0x30 && first <= 0x39) || first === 0x2b || first === 0x2d || first === 0x2e;
  if (numeric) return resolveNumber(text);
  return text.length <= 5 ? WORDS.get(text) : undefined;
}

function resolveNumber(text: string): number | bigint | undefined {
  if (SMALL_DECIMAL.test(text)) return Number(text);
  if (NOT_FINITE.test(text)) return NaN;
  // After a leading point, Go takes an underscore only between digits.
  const digits = text.replace(text[0] === "." ? /(?<=\d)_(?=\d)/g : /_/g, "");
  // It also takes a sign after 0b.
  const [, sign, magnitude] = INTEGER.exec(digits.replace(/^0b([-+])/, "$10b")) ?? [];
  if (magnitude !== undefined && magnitude.length < 100) {
    const value = BigInt(magnitude.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
    if (Number.isSafeInteger(Number(value))) return Number(value);
    if (value >= -(2n ** 63n) && value < 2n ** (sign === "" ? 64n : 63n)) return value;
  }
  const value = FLOAT.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(value) ? value : undefined;
}
