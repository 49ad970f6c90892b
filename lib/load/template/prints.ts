import { cached } from "../../base/data.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { Compiled } from "./compile.ts";
import type { Tag } from "./tags.ts";

const SEPARATOR = "\uE002";
/** A longer text is not worth its memory, and many copies of one could pass the limit on output unnoticed. */
const MAX_PRINTED_LENGTH = 1000;

/** By the variables that a file names, what each tag has printed. */
const printedWith = new Map<string, Map<string, string>>();

/**
 * Renders a file whose tags only print, each on its own. A fleet repeats the same few in thousands of files, so the
 * engine sees each just once, through `evaluate`. Undefined for any other file, and for one with a fault.
 */
export function renderPrints(
  text: string,
  tags: readonly Tag[],
  compiled: Compiled,
  evaluate: (template: string) => string,
): string | undefined {
  if (!tags.every(({ open, close }) => open === "{{" && close === "}}")) return undefined;

  const printed = cached(printedWith, emitJson(compiled.variables), () => new Map<string, string>());
  const unknown = compiled.tags.filter((tag) => !printed.has(tag));
  if (unknown.length > 0) {
    const outputs = tryToEvaluate(unknown, evaluate);
    if (outputs.length !== unknown.length || outputs.some((it) => it.length > MAX_PRINTED_LENGTH)) return undefined;
    unknown.forEach((tag, index) => printed.set(tag, outputs[index]));
  }
  const pieces = tags.map(({ start }, index) =>
    text.slice(tags[index - 1]?.end ?? 0, start) + printed.get(compiled.tags[index])
  );
  return pieces.join("") + text.slice(tags[tags.length - 1].end);
}

function tryToEvaluate(tags: string[], evaluate: (template: string) => string): string[] {
  try {
    return evaluate(tags.join(SEPARATOR)).split(SEPARATOR);
  } catch {
    // Only the whole template can say on which line.
    return [];
  }
}
