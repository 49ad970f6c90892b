import { once } from "../base/data.ts";
import { fail, Failure, type Fault, faultsOf, type Place, withHint } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { countNewlines } from "../base/text.ts";
import { lineMapOf, type Source } from "../manifest/document.ts";
import { escapeUnprintable } from "../manifest/emit_yaml.ts";
import { compile } from "./compile.ts";
import { ImportFailure, runEngine, type WorkBudget } from "./engine.ts";
import { editsFor, skeletonLines, type Splice } from "./insert.ts";
import { type Globals, skeletonOfLookups } from "./lookups.ts";
import { type Origin, originsOf } from "./markers.ts";
import { type OnUse, OtherFiles } from "./other_files.ts";
import { WAY_OUT } from "./ownership.ts";
import { PrintedValues, untyped } from "./printed.ts";
import { type Print, replaceSpans, type Template } from "./tree.ts";
import { hintForUndefined, undefinedIn } from "./undefined_name.ts";

/** How the engine prints one of its functions, or a macro. */
const FUNCTION = /^(?:minijinja\w*::|<macro )/;

/** One file on its way from a template to YAML. */
interface Rendering {
  globals: Globals;
  others: OtherFiles;
  /** The tags that are written in a YAML comment, and are printed outside one. */
  needed: Set<Print>;
  /** Set once an import has failed. */
  tryImports: boolean;
}

export interface RenderOptions extends Globals {
  onUse?: OnUse;
}

/**
 * Renders in two steps. The tags give a skeleton, in which a marker stands for each printed value, and then each
 * value is written in the way that its place in the YAML needs. A run that finds it needs a tag that it skipped, or a
 * file that the engine does not have yet, is repeated with those.
 */
export function renderParsed(file: string, template: Template, options: RenderOptions): Source {
  if (template.tags.length === 0) return { file, text: template.text, inRepository: true };
  const others = new OtherFiles(file, template, options.context, options.onUse);
  others.openAhead();
  const rendering: Rendering = { globals: options, others, needed: new Set(), tryImports: false };
  const budget = { work: LIMITS.templateWork };
  for (;;) {
    const values = new PrintedValues(template.text.length);
    const known = others.templates.length;
    const isFinal = (): boolean => values.missed.size === 0 && others.templates.length === known;
    try {
      const source = renderOnce(rendering, values, budget);
      if (isFinal()) return source;
    } catch (error) {
      if (isFinal() && error instanceof ImportFailure && !rendering.tryImports) rendering.tryImports = true;
      else if (isFinal()) throw withWayOut(error, others.templates.map((it) => it.file));
    }
    rendering.needed = rendering.needed.union(values.missed);
  }
}

function renderOnce(rendering: Rendering, values: PrintedValues, budget: WorkBudget): Source {
  const { globals, others: { templates }, needed } = rendering;
  const [{ file, template }] = templates;
  const lookedUp = needed.size === 0 ? skeletonOfLookups(template, globals, values) : undefined;
  const skeleton = lookedUp ?? skeletonFromEngine(rendering, values, budget, false);

  // Lines are wanted only for a fault, and are then found by rendering again.
  const origins = once((): Origin[] => {
    try {
      const unused = new PrintedValues(template.text.length);
      return originsOf(skeletonFromEngine(rendering, unused, { work: LIMITS.templateWork }, true));
    } catch {
      // The line markers took the template past a limit.
      return [];
    }
  });
  const placeAt = (inSkeleton: number): Required<Place> => {
    const origin = origins()[inSkeleton] ?? { file: 0, line: inSkeleton + 1 };
    return { file: templates[origin.file].file, line: origin.line };
  };
  const edits = editsFor(skeleton, values, (error, offset) => {
    throw new Failure(faultsOf(error, placeAt(countNewlines(skeleton, 0, offset))));
  });
  // A line map keeps all of this render in memory, and most files need none.
  const lineMap = lookedUp !== undefined && keepsLines(template, skeleton, edits)
    ? undefined
    : lineMapOf(() => skeletonLines(skeleton, edits).map(placeAt).map((it) => it.file === file ? it.line : it));
  const text = replaceSpans(skeleton, edits, (edit) => edit.text);
  return { file, text, lineMap, secret: globals.context.holdsSecrets, inRepository: true };
}

/** Whether each line of a template whose tags only print is the same line of the result. */
function keepsLines({ text, tags }: Template, skeleton: string, edits: Splice[]): boolean {
  return countNewlines(skeleton) === countNewlines(text) &&
    tags.every(({ start, end }) => countNewlines(text, start, end) === 0) &&
    edits.every((edit) => !edit.text.includes("\n") && countNewlines(skeleton, edit.start, edit.end) === 0);
}

function skeletonFromEngine(
  rendering: Rendering,
  values: PrintedValues,
  budget: WorkBudget,
  withLines: boolean,
): string {
  const { globals: { context }, others } = rendering;
  const known = others.templates.length;
  const { sources, variables, steps, prints, skips, uses } = compile(others.templates, { ...rendering, withLines });
  return runEngine(sources, variables, budget, {
    read: (reader, path) => others.read(reader, path),
    fileFor(index, paths) {
      const number = others.numberOf(uses[index], paths);
      return number !== undefined && number < known ? String(number) : "";
    },
    secrets: () => context.secrets(),
    toText: (skeleton) => values.toText(skeleton),
    undefinedAt(index, siblings) {
      const step = steps[index];
      const { file, template, names } = step.of;
      const place = { file, line: countNewlines(template.text, 0, step.offset) + 1 };
      if (step.isNone) refuseNone(step.written, place);
      const hint = step.isRead ? others.explainLastMiss() : hintForUndefined(step, siblings, names.bound, context);
      throw new Failure([{ ...place, message: `${step.written} is undefined`, hint, undefinedIn: undefinedIn(step) }]);
    },
    skip: (index) => values.add({ text: skips[index].written, skipped: skips[index].tag }),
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
function withWayOut(error: unknown, files: string[]): Failure {
  const faults = faultsOf(error, { file: files[0] });
  const isOfTag = ({ file = "", line, isUnwatched }: Fault): boolean =>
    files.includes(file) && line !== undefined && !isUnwatched;
  return new Failure(faults.map((fault) => isOfTag(fault) ? withHint(fault, WAY_OUT) : fault));
}
