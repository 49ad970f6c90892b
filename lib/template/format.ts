import { own } from "../base/data.ts";
import { fail } from "../base/fault.ts";

const SPECIFIER = /%(?:\((\w+)\))?([-+ 0]*)(\d{0,4})(?:\.(\d{1,2}))?(.?)/gs;
const RADIXES: Record<string, number> = { d: 10, i: 10, o: 8, x: 16, X: 16 };

/**
 * Python's `%` operator, which Jinja's `format` filter is: `format("%s-%03d", "web", 7)` gives `web-007`. The last
 * argument holds the names for `%(name)s`.
 */
export function format(pattern: string, args: unknown[], textOf: (value: unknown) => string): string {
  let [used, length] = [0, 0];
  const result = pattern.replace(SPECIFIER, (written, name, flags: string, width, precision, type: string) => {
    if (written === "%%") return "%";
    const value = name ? own(args.at(-1), name) : args[used++];
    if (value === undefined) fail("format has too few arguments");
    const text = type === "s" ? textOf(value).slice(0, precision) : number(value, type, flags, precision);
    if ((length += Math.max(text.length, width)) > 1024 * 1024) fail("format gives too much text");
    if (flags.includes("-")) return text.padEnd(width);
    if (!flags.includes("0") || type === "s") return text.padStart(width);
    const [sign] = /^[-+ ]?/.exec(text)!;
    return sign + text.slice(sign.length).padStart(width - sign.length, "0");
  });
  if (used < args.length && !pattern.includes("%(")) fail("format has too many arguments");
  return result;
}

function number(value: unknown, type: string, flags: string, precision: string = "6"): string {
  if (type !== "f" && !Object.hasOwn(RADIXES, type)) fail("format knows only %s, %d, %i, %f, %o, %x, %X and %%");
  if (typeof value !== "number" && typeof value !== "bigint") fail(`format needs a number for %${type}`);
  const whole = typeof value === "bigint" ? value : BigInt(Math.trunc(value));
  const text = type === "f" ? Number(value).toFixed(Number(precision)) : whole.toString(RADIXES[type]);
  const sign = text[0] === "-" ? "" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
  return sign + (type === "X" ? text.toUpperCase() : text);
}
