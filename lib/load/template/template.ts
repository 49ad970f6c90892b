import { once } from "../../base/data.ts";
import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { LIMITS, MiB } from "../../base/limits.ts";
import { countNewlines } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Source } from "../../manifest/document.ts";
import type { Context } from "../../project/context.ts";
import { compile, type Compiled } from "./compile.ts";
import { runEngine } from "./engine.ts";
import { findTags, type Tag, WAYS_OUT } from "./tags.ts";
import { hintForUndefined } from "./undefined_name.ts";

/** Without these, a template's work is bounded by its length and the limit on memory. */
const MAY_RUN_LONG = /^\{%[-+]? (for|set|with|macro|call) |\*|range/;
/** A brace that the engine would take for the start of a tag. */
const LOOSE_BRACE = /\{(?=[{%#]|$)/g;
const LINE_MARK = /\uE000(\d+)\uE001/;

/** Renders a file as a Jinja template. `tags` may be fewer than it has; the others are then plain text. */
export function renderTemplate(
  file: string,
  text: string,
  context: Context,
  tags: readonly Tag[] = findTags(text, file),
): Source {
  if (tags.length === 0) return { file, text };
  try {
    const compiled = compile(text, tags, context);
    const run = (marked: boolean): string =>
      execute(file, text, assemble(text, tags, compiled, marked), compiled, context);
    const output = run(false);
    if (output.length > text.length + LIMITS.templateGrowth) {
      fail(`the template adds more than ${LIMITS.templateGrowth / MiB} MiB of text`);
    }
    // Lines are wanted only for a fault, and are then found by rendering again with each one's number in it.
    const lines = once(() => run(true).split("\n").map((line) => Number(LINE_MARK.exec(line)?.[1] ?? 0)));
    const originalLine = (line: number): number => {
      try {
        return lines().slice(0, line).findLast((number) => number > 0) ?? 1;
      } catch {
        // The marks went through a filter that could not take them.
        return line;
      }
    };
    return { file, text: output, originalLine, secret: context.holdsSecrets };
  } catch (error) {
    throw new Failure(
      faultsOf(error).map((fault) => {
        const hint = fault.hint ?? (fault.message.startsWith("syntax error") ? WAYS_OUT : undefined);
        return fault.file ? fault : { ...fault, file, hint };
      }),
    );
  }
}

function assemble(text: string, tags: readonly Tag[], compiled: Compiled, marked: boolean): string {
  let line = 1;
  let counted = 0;
  const plain = (from: number, to: number): string => {
    const piece = !marked ? text.slice(from, to) : text.slice(from, to).replace(/\S.*/g, (rest, at: number) => {
      line += countNewlines(text, counted, from + at);
      counted = from + at;
      return `\uE000${line}\uE001${rest}`;
    });
    return piece.includes("{") ? piece.replace(LOOSE_BRACE, '{{ "{" }}') : piece;
  };
  let template = "";
  let at = 0;
  tags.forEach(({ start, end }, index) => {
    template += plain(at, start) + compiled.tags[index];
    at = end;
  });
  return template + plain(at, text.length);
}

function execute(file: string, text: string, template: string, compiled: Compiled, context: Context): string {
  const work = (): string =>
    runEngine(template, compiled.variables, {
      secrets: () => context.secrets(),
      undefinedAt(index, siblings) {
        const step = compiled.steps[index];
        const hint = hintForUndefined(step, siblings, compiled.bound, context);
        fail(`${step.written} is undefined`, { file, line: countNewlines(text, 0, step.offset) + 1, hint });
      },
    });
  if (!compiled.tags.some((tag) => MAY_RUN_LONG.test(tag))) return work();
  // Waiting for a key service is not the template's doing.
  const seconds = LIMITS.templateSeconds * (context.session.decrypt && template.includes("__secrets(") ? 12 : 1);
  return host.withDeadline(seconds * 1000, `${file}: the template takes more than ${seconds} s`, work);
}
