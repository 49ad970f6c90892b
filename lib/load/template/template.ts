import { once } from "../../base/data.ts";
import { fail, Failure, faultsOf, type Place } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { countNewlines } from "../../base/text.ts";
import { lineMapOf, type Source } from "../../manifest/document.ts";
import { escapeUnprintable } from "../../manifest/emit_yaml.ts";
import type { Context } from "../../project/context.ts";
import { assemble, compile } from "./compile.ts";
import { type Budget, runEngine } from "./engine.ts";
import { editsFor, skeletonLines } from "./insert.ts";
import { skeletonOfLookups } from "./lookups.ts";
import { originsOf } from "./markers.ts";
import { WAY_OUT } from "./ownership.ts";
import { parseTemplate } from "./parse.ts";
import { PrintedValues, untyped } from "./printed.ts";
import { type Print, replaceSpans, type Template } from "./tree.ts";
import { hintForUndefined } from "./undefined_name.ts";

/** How the engine prints one of its functions, or a macro. */
const FUNCTION = /^(?:minijinja\w*::|<macro )/;

/** One file on its way from a template to YAML. */
interface Rendering {
  file: string;
  template: Template;
  context: Context;
  /** The tags that are written in a YAML comment, and are printed outside one. */
  needed: Set<Print>;
}

/** Renders a file of the repository as a Jinja template. */
export function renderTemplate(file: string, text: string, context: Context): Source {
  return renderParsed(file, parseTemplate(text), context);
}

/**
 * Renders in two steps. The tags give a skeleton, in which a marker stands for each printed value, and then each
 * value is written in the way that its place in the YAML needs.
 */
export function renderParsed(file: string, template: Template, context: Context): Source {
  if (template.tags.length === 0) return { file, text: template.text, inRepository: true };
  const rendering: Rendering = { file, template, context, needed: new Set() };
  const budget = { work: LIMITS.templateWork };
  for (;;) {
    const values = new PrintedValues(template.text.length);
    try {
      const source = renderOnce(rendering, values, budget);
      if (values.missed.size === 0) return source;
    } catch (error) {
      if (values.missed.size === 0) throw withWayOut(error, file);
    }
    rendering.needed = rendering.needed.union(values.missed);
  }
}

function renderOnce(rendering: Rendering, values: PrintedValues, budget: Budget): Source {
  const { file, template, context, needed } = rendering;
  const lookedUp = needed.size === 0 ? skeletonOfLookups(template, context, values) : undefined;
  const skeleton = lookedUp ?? skeletonFromEngine(rendering, values, budget, false);

  // Lines are wanted only for a fault, and are then found by rendering again.
  const origins = once((): number[] => {
    try {
      const unused = new PrintedValues(template.text.length);
      return originsOf(skeletonFromEngine(rendering, unused, { work: LIMITS.templateWork }, true));
    } catch {
      // The line markers took the template past a limit.
      return [];
    }
  });
  const templateLine = (inSkeleton: number): number => origins()[inSkeleton] ?? inSkeleton + 1;
  const edits = editsFor(skeleton, values, (error, offset) => {
    throw new Failure(faultsOf(error, { file, line: templateLine(countNewlines(skeleton, 0, offset)) }));
  });
  return {
    file,
    text: replaceSpans(skeleton, edits, ({ text }) => text),
    lineMap: lineMapOf(() => skeletonLines(skeleton, edits).map(templateLine)),
    secret: context.holdsSecrets,
    inRepository: true,
  };
}

function skeletonFromEngine(rendering: Rendering, values: PrintedValues, budget: Budget, withLines: boolean): string {
  const { file, template, context, needed } = rendering;
  const { code, variables, steps, prints, bound } = compile(file, template, context, needed);
  return runEngine(file, assemble(template, code, withLines), variables, budget, {
    secrets: () => context.secrets(),
    toText: (skeleton) => values.toText(skeleton),
    undefinedAt(index, siblings) {
      const step = steps[index];
      const place = { file, line: countNewlines(template.text, 0, step.offset) + 1 };
      if (step.isNone) refuseNone(step.written, place);
      fail(`${step.written} is undefined`, { ...place, hint: hintForUndefined(step, siblings, bound, context) });
    },
    skip(index) {
      const skipped = template.tags[index] as Print;
      return values.add({ text: template.text.slice(skipped.start, skipped.end), skipped });
    },
    print(index, text, json) {
      const { written, isUntyped } = prints[index];
      if (json === undefined) {
        return values.add(isUntyped ? untyped(values.toText(text)) : { text: values.toText(text) });
      }
      if (json === "null") refuseNone(written);
      if (FUNCTION.test(text)) fail(`${written} is a function, which cannot be printed`);
      return values.add({ text, yaml: escapeUnprintable(json) });
    },
  });
}

function refuseNone(written: string, place: Place = {}): never {
  fail(`${written} is none, which cannot be printed`, {
    ...place,
    hint: `Give it a fallback, or write ${written} | toyaml for YAML's null.`,
  });
}

/** Any tag with a fault may be another program's, so each such fault says how to keep nyl away from it. */
function withWayOut(error: unknown, file: string): Failure {
  return new Failure(
    faultsOf(error, { file }).map((fault) =>
      fault.file !== file || fault.line === undefined
        ? fault
        : { ...fault, hint: fault.hint ? `${fault.hint}\n${WAY_OUT}` : WAY_OUT }
    ),
  );
}
