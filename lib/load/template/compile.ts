import { type Mapping, put } from "../../base/data.ts";
import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { countNewlines } from "../../base/text.ts";
import type { Context } from "../../project/context.ts";
import type { Expression } from "./expression.ts";
import { globalValue } from "./lookups.ts";
import { lineMarker } from "./markers.ts";
import { BODY } from "./statement.ts";
import { type Scope, type Step, strict, strictCall, strictParts } from "./strict.ts";
import type { Print, StatementTag, Tag, Template } from "./tree.ts";
import { isSeparator, readsVariable, variablesIn, wholeGlobalIn } from "./print_rules.ts";

/** A template's tags, ready for the engine. */
export interface Compiled {
  /** The code for each tag. It has as many lines as the tag, so that the engine's line numbers hold. */
  code: string[];
  /** No more of the context than the tags name, since copying it into the engine is slow. */
  variables: Mapping;
  steps: (Step & { offset: number })[];
  /** The expressions that are printed, by the number with which the engine reports a value. */
  prints: { written: string; isUntyped: boolean }[];
  /** The names that the template itself gives a value. */
  bound: Set<string>;
}

/** A brace that the engine would take for the start of a tag. */
const LOOSE_BRACE = /\{(?=[{%#]|$)/g;
/** A line marker stands after the indent, where it leaves whitespace control as it was. */
const TEXT_LINE = /\S.*/g;
const RAW_LINE = /(?=\S)(?<=\n[ \t]*)(?!\{%-|-?[%#]\})\S.*/g;

/** `needed` are the tags in YAML comments that have to be evaluated all the same. */
export function compile(file: string, { text, tags }: Template, context: Context, needed: Set<Print>): Compiled {
  const statements = tags.filter((tag) => tag.type === "statement");
  const bound = new Set([BODY, ...statements.flatMap(({ statement }) => statement.binds)]);
  const compiled: Compiled = { code: [], variables: {}, steps: [], prints: [], bound };
  const variables = variablesIn(tags);
  /** The `set` and `filter` blocks that are open. */
  const capturing: StatementTag[] = [];
  let offset = 0;

  const scope: Scope = {
    bound,
    holdsSkeletons: statements.some(({ keyword, statement }) =>
      keyword === "macro" || statement.ofBody || statement.parts.includes("recursive")
    ),
    register: (step) => compiled.steps.push({ ...step, offset }) - 1,
    global(name, key) {
      const value = globalValue(context, name, key);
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

  function statement(tag: StatementTag): string[] {
    const { keyword, statement: { parts, ofBody } } = tag;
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
    if ((keyword === "call" || keyword === "do") && typeof last === "object" && last.type === "call") {
      return [`${keyword} ${strictParts(parts.slice(0, -1), scope)} ${strictCall(last, scope)}`];
    }
    const passedOn = (keyword === "set" || keyword === "with") && !parts.includes(".");
    return [`${keyword} ${strictParts(parts, scope, { passedOn })}`];
  }

  function codeOf(tag: Tag, index: number): string {
    const written = text.slice(tag.start, tag.end);
    if (tag.type === "broken") throw new Failure([tag.fault]);
    if (tag.type !== "print" && tag.type !== "statement") return written;
    if (tag.type === "print" && tag.inComment && !needed.has(tag)) return `{{ __skip(${index})|first|safe }}`;
    const inside = (tag.type === "print" ? print(tag.expression) : statement(tag)).join(" %}{% ");
    return `{%${tag.open.slice(2)} ${inside} ${"\n".repeat(countNewlines(written))}${tag.close.slice(0, -2)}%}`;
  }

  compiled.code = tags.map((tag, index) => {
    offset = tag.start;
    try {
      return codeOf(tag, index);
    } catch (error) {
      throw new Failure(faultsOf(error, { file, line: countNewlines(text, 0, offset) + 1 }));
    }
  });
  return compiled;
}

function copyValues(values: Mapping, key: string | undefined, into: Mapping): void {
  for (const name of key === undefined ? Object.keys(values) : [key]) {
    if (Object.hasOwn(values, name)) put(into, name, values[name]);
  }
}

/** The source for the engine: the template's text with `code` for its tags, and with line markers if those are wanted. */
export function assemble({ text, tags }: Template, code: readonly string[], withLines: boolean): string {
  let [line, counted] = [1, 0];
  const markerAt = (offset: number): string => {
    line += countNewlines(text.slice(counted, offset));
    counted = offset;
    return lineMarker(line);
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
