import { cached } from "../../base/data.ts";
import { LIMITS } from "../../base/limits.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { Compiled } from "./compile.ts";
import { replaceTags, type Tag } from "./tags.ts";

const SEPARATOR = "\uE002";
// Within these two, the output cannot pass its limit, which only the engine can enforce before the memory is spent.
export const MAX_PRINTED_LENGTH = 1000;
const MAX_TAGS = LIMITS.templateGrowth / MAX_PRINTED_LENGTH;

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
  if (!onlyPrint(tags)) return undefined;

  const printed = cached(printedWith, emitJson(compiled.variables), () => new Map<string, string>());
  const unknown = compiled.tags.filter((tag) => !printed.has(tag));
  if (unknown.length > 0) {
    const outputs = tryToEvaluate(unknown, evaluate);
    if (outputs.length !== unknown.length || outputs.some((it) => it.length > MAX_PRINTED_LENGTH)) return undefined;
    unknown.forEach((tag, index) => printed.set(tag, outputs[index]));
  }
  return replaceTags(text, tags, compiled.tags.map((tag) => printed.get(tag)!));
}

/** Whether each tag prints, and leaves the text around it as it is. */
export function onlyPrint(tags: readonly Tag[]): boolean {
  return tags.length <= MAX_TAGS && tags.every(({ open, close }) => open === "{{" && close === "}}");
}

function tryToEvaluate(tags: string[], evaluate: (template: string) => string): string[] {
  try {
    return evaluate(tags.join(SEPARATOR)).split(SEPARATOR);
  } catch {
    // Only the whole template can say on which line.
    return [];
  }
}
