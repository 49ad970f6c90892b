// The schedule of a CronJob, as Kubernetes' cron library reads it.

import type { Field } from "./field.ts";

interface Column {
  name: string;
  min: number;
  max: number;
  /** Words for the numbers from `min` on. */
  words?: string[];
}

const COLUMNS: Column[] = [
  { name: "minute", min: 0, max: 59 },
  { name: "hour", min: 0, max: 23 },
  { name: "day of the month", min: 1, max: 31 },
  { name: "month", min: 1, max: 12, words: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { name: "day of the week", min: 0, max: 6, words: "sun mon tue wed thu fri sat".split(" ") },
];
const SHORTHAND =
  /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly|every [-+]?(?:0|(?:[\d.]+(?:[nuµμm]?s|m|h))+))$/;
const HINT = 'Write minute, hour, day, month and weekday, such as "30 2 * * 1-5", or a word such as "@daily".';

export function schedule(field: Field): void {
  if (field.text.includes("TZ")) {
    // The server goes on taking one in a CronJob that has it already.
    return field.refuse("cannot name a time zone in a new CronJob", {
      verdict: "doubtful",
      hint: "Use spec.timeZone.",
    });
  }
  const fault = faultIn(field.text);
  if (fault) field.refuse(`is not a valid schedule: ${fault}`, { hint: HINT });
}

function faultIn(text: string): string | undefined {
  if (text.startsWith("@")) return SHORTHAND.test(text) ? undefined : "cron knows no such word";
  const parts = text.trim().split(/\s+/);
  if (parts.length !== COLUMNS.length) return `it needs ${COLUMNS.length} parts, and has ${parts.length}`;
  const column = COLUMNS.find((it, index) =>
    !parts[index].split(",").every((range) => range === "" || isRange(range, it))
  );
  return column && `the ${column.name} must be from ${column.min} to ${column.max}`;
}

/** Such as `*`, `5`, `mon-fri` or `10-40/5`. */
function isRange(text: string, column: Column): boolean {
  const [range, step = "1", ...moreSteps] = text.split("/");
  if (moreSteps.length > 0 || !/^\+?0*[1-9]\d*$/.test(step)) return false;
  const [from, to = from, ...more] = range.split("-");
  if (from === "*" || from === "?") return true;
  const first = numberOf(from, column);
  const last = numberOf(to, column);
  return more.length === 0 && column.min <= first && first <= last && last <= column.max;
}

function numberOf(text: string, { min, words = [] }: Column): number {
  if (/^\+?\d+$/.test(text)) return Number(text);
  const index = words.indexOf(text.toLowerCase());
  return index === -1 ? NaN : min + index;
}

/** Only the form of the name is judged, since the server's list of zones may be newer than any of ours. */
export function timeZone(field: Field): void {
  if (/^(?!local$)[A-Za-z][-+\w.]{0,13}(?:\/[\w][-+\w.]{0,13})*$/i.test(field.text)) return;
  field.refuse("is not the name of a time zone", { hint: "Write one such as Europe/Berlin or Etc/UTC." });
}
