import { type Mapping, put } from "../base/data.ts";
import { fail, Failure, faultsOf } from "../base/fault.ts";
import { countNewlines } from "../base/text.ts";
import type { EngineSource } from "./engine.ts";
import type { CallExpression, Expression } from "./expression.ts";
import { type Globals, globalValue } from "./lookups.ts";
import { lineMarker } from "./markers.ts";
import type { Names, TemplateFile } from "./names.ts";
import { isSeparator, readsVariable, wholeGlobalIn } from "./print_rules.ts";
import { BODY, type FileUse } from "./statement.ts";
import { callsMacro, type NameScope, type Step, strict, strictCall, strictParts } from "./strict.ts";
import type { Print, StatementTag, Tag } from "./tree.ts";

/** The files of one render, ready for the engine, which reports an entry of any of these lists by its index. */
export interface Compiled {
  sources: EngineSource[];
  /** No more of the context than the tags name, since copying it into the engine is slow. */
  variables: Mapping;
  steps: (Step & { of: TemplateFile; offset: number })[];
  /** The expressions that are printed. */
  prints: { written: string; isUntyped: boolean }[];
  /** The tags in YAML comments, which are not evaluated. */
  skips: { tag: Print; written: string }[];
  /** The statements that use another file, each with the names of the file that it stands in. */
  uses: (FileUse & { names: Names })[];
}

export interface CompileOptions {
  globals: Globals;
  /** The tags in YAML comments that have to be evaluated all the same. */
  needed: ReadonlySet<Print>;
  /** Whether to print line markers. */
  withLines: boolean;
  /** Whether to run each file as a macro before it is imported, to learn the cause of a fault that the import hides. */
  tryImports: boolean;
}

/** A brace that the engine would take for the start of a tag. */
const LOOSE_BRACE = /\{(?=[{%#]|$)/g;
/** A line marker stands after the indent, where it leaves whitespace control as it was. */
const TEXT_LINE = /\S.*/g;
const RAW_LINE = /(?=\S)(?<=\n[ \t]*)(?!\{%-|-?[%#]\})\S.*/g;

/**
 * The first file is the one that is rendered. One that it includes becomes a macro, since the engine's own `include`
 * hides the cause of a fault, and lets the file change the variables of its user:
 *
 *     {% include "a" %}   calls   {% macro __file(name, port) %}THE FILE{% endmacro %}
 */
export function compile(files: readonly TemplateFile[], options: CompileOptions): Compiled {
  const compiled: Compiled = { sources: [], variables: {}, steps: [], prints: [], skips: [], uses: [] };
  compiled.sources = files.flatMap((it, index) => {
    const { file, inherited, isImported } = it;
    const source = assemble(it, compileTags(it, compiled, options), options.withLines ? index : undefined);
    const asItIs = { file, name: `file${index}`, source };
    if (!inherited) return [asItIs];
    const macro = `{% macro __file(${passed(inherited)}) %}${source}{% endmacro %}`;
    const asMacro = { file, name: `macro${index}`, source: macro };
    return !isImported ? [asMacro] : options.tryImports ? [asItIs, asMacro] : [asItIs];
  });
  return compiled;
}

/** The names that a file hands to one that it uses. The engine's own cannot be parameters. */
function passed({ bound }: Names): string {
  return [...bound].filter((name) => ![BODY, "loop", "caller"].includes(name)).sort().join(", ");
}

/** The code for each tag. It has as many lines as the tag, so that the engine's line numbers hold. */
function compileTags(of: TemplateFile, compiled: Compiled, { globals, needed, tryImports }: CompileOptions): string[] {
  const { file, template: { text, tags }, names, inherited } = of;
  const { bound, variables, modules } = names;
  const statements = tags.filter((tag) => tag.type === "statement");
  /** The `set` and `filter` blocks that are open. */
  const capturing: StatementTag[] = [];
  let offset = 0;

  const scope: NameScope = {
    bound,
    modules,
    holdsSkeletons: inherited !== undefined ||
      statements.some(({ keyword, statement }) =>
        keyword === "macro" || statement.ofBody || statement.use || statement.parts.includes("recursive")
      ),
    register: (step) => compiled.steps.push({ ...step, of, offset }) - 1,
    global(name, key) {
      const value = globalValue(globals, name, key);
      if (name === "values") copyValues(value as Mapping, key, (compiled.variables.values ??= {}) as Mapping);
      else if (value !== undefined) compiled.variables[name] = value;
      return value;
    },
  };

  /** Statements that print YAML as it is, and a marker for any other value. */
  function print(expression: Expression): string[] {
    const whole = wholeGlobalIn(expression);
    if (whole && !bound.has(whole)) {
      fail(`the tag prints all of ${whole}`, { hint: `Name one of its keys, or write ${whole} | tojson.` });
    }
    const isUntyped = readsVariable(expression, variables);
    const index = compiled.prints.push({ written: expression.written, isUntyped }) - 1;
    const value = strict(expression, scope, { passedOn: true });
    // `"a" if false` is undefined, and prints nothing at all.
    const asItIs = isSeparator(expression) ? "true" : "__value is safe or __value is undefined";
    const json = "none if __value is string else __value|tojson";
    return [
      `set __value = ${value}`,
      `set __shown %}{{ __value }}{% endset`,
      `if ${asItIs} %}{{ __shown|safe }}{% else %}{{ __print(${index}, __shown, ${json})|first|safe }}{% endif`,
    ];
  }

  function useFile(path: string, use: FileUse): string[] {
    const { include, module, imports } = use;
    const start = [
      `set __number = __fileFor(${compiled.uses.push({ ...use, names }) - 1}, ${path})|first`,
      "if __number",
    ];
    const run = ['from "macro" ~ __number import __file', `set __shown = __file(${passed(names)})`];
    if (include) return [...start, `${run.join(" %}{% ")} %}{{ __shown|safe }}{% endif`];
    return [
      ...start,
      // A macro around the tag keeps only the variables that it names.
      ...tryImports ? run : [`set __shown = [${passed(names)}]`],
      'import "file" ~ __number as __imported',
      ...module ? [`set ${module} = __imported`] : imports.map((it) => `set ${it.alias} = __imported.${it.name}`),
      "endif",
    ];
  }

  function statement(tag: StatementTag): string[] {
    const { keyword, statement: { parts, ofBody, use, binds } } = tag;
    const taken = binds.find((name) => modules.has(name) && name !== use?.module);
    if (taken) fail(`${taken} is the name of an imported file`, { hint: "Give one of the two another name." });
    if (use) return useFile(strictParts(parts, scope), use);
    if (ofBody) {
      capturing.push(tag);
      return [`set ${BODY} | safe`];
    }
    if (keyword === "endset" || keyword === "endfilter") {
      if (keyword !== `end${capturing.at(-1)?.keyword}`) fail(`syntax error: unexpected ${keyword}`);
      const { parts: targets, ofBody } = capturing.pop()!.statement;
      if (keyword === "endfilter") return ["endset", ...print(ofBody!)];
      return ["endset", `set ${targets.join(" ")} = ${strict(ofBody!, scope, { passedOn: true })}`];
    }
    const last = parts.at(-1);
    const isCall = typeof last === "object" && (last.type === "call" || callsMacro(last, scope));
    if ((keyword === "call" || keyword === "do") && isCall) {
      return [`${keyword} ${strictParts(parts.slice(0, -1), scope)} ${strictCall(last as CallExpression, scope)}`];
    }
    const passedOn = (keyword === "set" || keyword === "with") && !parts.includes(".");
    return [`${keyword} ${strictParts(parts, scope, { passedOn })}`];
  }

  function codeOf(tag: Tag): string {
    const written = text.slice(tag.start, tag.end);
    if (tag.type === "broken") throw new Failure([tag.fault]);
    if (tag.type !== "print" && tag.type !== "statement") return written;
    if (tag.type === "print" && tag.inComment && !needed.has(tag)) {
      return `{{ __skip(${compiled.skips.push({ tag, written }) - 1})|first|safe }}`;
    }
    const inside = (tag.type === "print" ? print(tag.expression) : statement(tag)).join(" %}{% ");
    return `{%${tag.open.slice(2)} ${inside} ${"\n".repeat(countNewlines(written))}${tag.close.slice(0, -2)}%}`;
  }

  return tags.map((tag) => {
    offset = tag.start;
    try {
      return codeOf(tag);
    } catch (error) {
      throw new Failure(faultsOf(error, { file, line: countNewlines(text, 0, offset) + 1 }));
    }
  });
}

function copyValues(values: Mapping, key: string | undefined, into: Mapping): void {
  for (const name of key === undefined ? Object.keys(values) : [key]) {
    if (Object.hasOwn(values, name)) put(into, name, values[name]);
  }
}

/** A template's text with `code` for its tags. Given the file's number, it has line markers too. */
function assemble({ template: { text, tags } }: TemplateFile, code: readonly string[], file?: number): string {
  const withLines = file !== undefined;
  let [line, counted] = [1, 0];
  const markerAt = (offset: number): string => {
    line += countNewlines(text.slice(counted, offset));
    counted = offset;
    return lineMarker({ file: file!, line });
  };
  const slice = (from: number, to: number, lines: RegExp): string =>
    withLines ? text.slice(from, to).replace(lines, (rest, at) => markerAt(from + at) + rest) : text.slice(from, to);
  const plain = (from: number, to: number): string => slice(from, to, TEXT_LINE).replace(LOOSE_BRACE, '{{ "{" }}');

  let [source, at] = ["", 0];
  tags.forEach((tag, index) => {
    source += plain(at, tag.start);
    if (withLines && tag.type === "print" && tag.open === "{{") source += markerAt(tag.start);
    source += tag.type === "raw" ? slice(tag.start, tag.end, RAW_LINE) : code[index];
    at = tag.end;
  });
  return source + plain(at, text.length);
}
