import { own } from "../base/data.ts";
import { splitDocuments } from "../manifest/document.ts";
import { hintsAtArgoCd, isPlainObject } from "../manifest/text_heuristics.ts";
import type { Context } from "../project/context.ts";
import { type CallExpression, type Expression, isFilter, textIn } from "./expression.ts";
import { FILTERS } from "./filters.ts";
import { givesYaml, readsVariable } from "./print_rules.ts";
import { PrintedValues, untyped } from "./printed.ts";
import { type Print, replaceSpans, type Tag, type Template } from "./tree.ts";

/** Longer text is left to the engine, which counts the work that it takes. */
const MAX_LENGTH = 1000;
const VARIABLES = new Set(["env"]);

/** What `release` is to a template. */
export interface ReleaseNames {
  name: string;
  namespace: string;
}

/** Where a template's global names get their values. */
export interface Globals {
  context: Context;
  /** Called only if a tag names `release`. Undefined where there is none, or where it is still being worked out. */
  release?(): ReleaseNames | undefined;
}

/** The value of one of a template's global names, secrets aside. `key` is the part of it that is used, if known. */
export function globalValue({ context, release }: Globals, name: string, key: string | undefined): unknown {
  if (name === "release") {
    const names = release?.();
    return names && { name: names.name, namespace: names.namespace };
  }
  if (name === "values") return context.values(key);
  if (name !== "profile") return name === "env" ? context.variables.env : undefined;
  // A generator would otherwise drop every release that is switched on by the profile that was meant.
  context.checkProfile();
  return context.profile;
}

/**
 * The skeleton of a file whose tags only look up simple values, as `values.db.port` and `env.NYL_BRANCH | slug` do.
 * Starting the engine would be a third of such a release's time. Undefined for any other file, and for one with a
 * fault, of which the engine will say what it is and where.
 */
export function skeletonOfLookups(
  { text, tags }: Template,
  globals: Globals,
  values: PrintedValues,
): string | undefined {
  const printed: string[] = [];
  try {
    for (const tag of tags) {
      if (!isPlainPrint(tag)) return undefined;
      const { expression, inComment } = tag;
      const value = inComment ? text.slice(tag.start, tag.end) : lookUp(expression, globals);
      if (!isSimple(value)) return undefined;
      if (inComment) printed.push(values.add({ text: String(value), skipped: tag }));
      else if (givesYaml(expression)) printed.push(String(value));
      else if (typeof value !== "string") printed.push(values.add({ text: String(value), yaml: String(value) }));
      else printed.push(values.add(readsVariable(expression, VARIABLES) ? untyped(value) : { text: value }));
    }
  } catch {
    return undefined;
  }
  return replaceSpans(text, tags, (_, index) => printed[index]);
}

export function needsEngine(template: Template, globals: Globals): boolean {
  return skeletonOfLookups(template, globals, new PrintedValues(template.text.length)) === undefined;
}

/**
 * A template without the plain Kubernetes objects that it ends in, which are most of most releases. Their tags are still
 * looked up, since what they read is an input. A template is left whole if a tag might change what those documents are.
 */
export function withoutTrailingObjects(template: Template, globals: Globals): Template {
  const { text, tags } = template;
  if (!tags.every(isPlainPrint)) return template;
  const last = splitDocuments({ file: "", text }).findLast((document) => !isPlainObject(document.text));
  const end = last ? last.offset + last.text.length : 0;
  const staysInField = ({ start, expression, inComment }: Print): boolean => {
    const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
    if (start < end || before[0] !== " ") return false;
    const value = inComment || lookUp(expression, globals);
    return isSimple(value) && !String(value).includes("\n") && !hintsAtArgoCd(before + value);
  };
  try {
    if (!tags.every((tag) => tag.end <= end || staysInField(tag))) return template;
  } catch {
    // Rendering it whole reports the fault, with its place.
    return template;
  }
  return { ...template, text: text.slice(0, end), tags: tags.filter((tag) => tag.end <= end) };
}

function isPlainPrint(tag: Tag): tag is Print {
  return tag.type === "print" && tag.open === "{{" && tag.close === "}}";
}

/** Undefined if the expression is more than a lookup, or finds nothing. */
export function lookUp(expression: Expression, globals: Globals, usedKey?: string): unknown {
  if (expression.type === "name") return globalValue(globals, expression.name, usedKey);
  if (expression.type === "key") {
    const key = textIn(expression.key);
    return key === undefined ? undefined : own(lookUp(expression.subject, globals, key), key);
  }
  if (isFilter(expression, "default", "d")) return variableOrDefault(expression, globals);
  if (!isFilter(expression, ...Object.keys(FILTERS)) || expression.args.length > 0) return undefined;
  const subject = lookUp(expression.subject, globals);
  return isSimple(subject) ? FILTERS[expression.name](subject) : undefined;
}

/** For `env.NYL_CLUSTER | default("local")`, the one default that is common enough to be worth knowing here. */
function variableOrDefault({ subject, args }: CallExpression, globals: Globals): unknown {
  const isVariable = subject.type === "key" && subject.subject.written === "env" && textIn(subject.key) !== undefined;
  const fallback = isVariable && args.length === 1 && !args[0].name ? textIn(args[0].value) : undefined;
  return fallback === undefined ? undefined : lookUp(subject, globals) ?? fallback;
}

/** Whether it is short, and JavaScript writes it as the engine would. */
function isSimple(value: unknown): boolean {
  if (typeof value === "string") return value.length <= MAX_LENGTH && value.isWellFormed();
  return typeof value === "boolean" || (Number.isSafeInteger(value) && !Object.is(value, -0));
}
