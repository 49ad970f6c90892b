import { once } from "../../base/data.ts";
import { fail, Failure, formatFault, messageOf } from "../../base/fault.ts";
import { LIMITS, MiB } from "../../base/limits.ts";
import { countNewlines } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Source } from "../../manifest/document.ts";
import type { Context } from "../../project/context.ts";
import { assemble, originsOf } from "./assemble.ts";
import { compile, type Compiled } from "./compile.ts";
import { runEngine } from "./engine.ts";
import { renderLookups } from "./lookups.ts";
import { renderPrints } from "./prints.ts";
import { findTags, type Tag } from "./tags.ts";
import { hintForUndefined } from "./undefined_name.ts";

/** Without these, a template's work is bounded by its length and the limit on memory. */
const MAY_RUN_LONG = /^\{%[-+]? (for|set|with|macro|call) |\*|range/;

/** Renders a file as a Jinja template. `tags` may be fewer than it has; the others are then plain text. */
export function renderTemplate(
  file: string,
  text: string,
  context: Context,
  tags: readonly Tag[] = findTags(text),
): Source {
  if (tags.length === 0) return { file, text };
  const template = once(() => prepare(file, text, tags, context));
  const output = renderLookups(text, tags, context) ?? template().render();
  if (output.length > text.length + LIMITS.templateGrowth) {
    fail(`the template adds more than ${LIMITS.templateGrowth / MiB} MiB of text`, { file });
  }
  // Lines are wanted only for a fault, and are then found by rendering again.
  const origins = once((): number[] => {
    try {
      return originsOf(template().renderMarked());
    } catch {
      // The marks went through a filter that could not take them.
      return [];
    }
  });
  return { file, text: output, originalLine: (line) => origins()[line - 1] ?? line, secret: context.holdsSecrets };
}

/** A file that is ready for the engine. */
interface Template {
  render(): string;
  /** With the marks that `originsOf` reads. */
  renderMarked(): string;
}

function prepare(file: string, text: string, tags: readonly Tag[], context: Context): Template {
  const compiled = compile(file, text, tags, context);
  const { namesSecrets } = compiled;
  const mayRunLong = compiled.tags.some((tag) => MAY_RUN_LONG.test(tag));
  const evaluate = (template: string): string => execute(file, text, template, compiled, context);
  const run = (marked: boolean): string => {
    const template = assemble(text, tags, compiled.tags, marked);
    // Waiting for a key service is not the template's doing.
    const patience = context.session.decrypt && namesSecrets ? 12 : 1;
    return mayRunLong ? within(LIMITS.templateSeconds * patience, file, () => evaluate(template)) : evaluate(template);
  };
  return {
    render: () => (mayRunLong || namesSecrets ? undefined : renderPrints(text, tags, compiled, evaluate)) ?? run(false),
    renderMarked: () => run(true),
  };
}

function execute(file: string, text: string, template: string, compiled: Compiled, context: Context): string {
  return runEngine(file, template, compiled.variables, {
    secrets: () => context.secrets(),
    undefinedAt(index, siblings) {
      const step = compiled.steps[index];
      const hint = hintForUndefined(step, siblings, compiled.bound, context);
      fail(`${step.written} is undefined`, { file, line: countNewlines(text, 0, step.offset) + 1, hint });
    },
  });
}

function within(seconds: number, file: string, work: () => string): string {
  const overrun = { file, message: `the template takes more than ${seconds} s` };
  try {
    return host.withDeadline(seconds * 1000, formatFault(overrun), work);
  } catch (error) {
    throw messageOf(error) === formatFault(overrun) ? new Failure([overrun]) : error;
  }
}
