import { type Mapping, own, put } from "../../base/data.ts";
import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { countNewlines } from "../../base/text.ts";
import type { Context } from "../../project/context.ts";
import { guardExpression, type Guarding, type Step } from "./guard.ts";
import { globalValue } from "./lookups.ts";
import { guardStatement, namesBoundBy } from "./statement.ts";
import { type Tag, WAYS_OUT } from "./tags.ts";

/** A file's tags, ready for the engine. */
export interface Compiled {
  /** The new text of each tag. It has as many lines as the old, so that the engine's line numbers hold. */
  tags: string[];
  /** No more of the context than the tags name, since copying it into the engine is slow. */
  variables: Mapping;
  steps: (Step & { offset: number })[];
  /** The names that the template itself gives a value. */
  bound: Set<string>;
  namesSecrets: boolean;
}

export function compile(file: string, text: string, tags: readonly Tag[], context: Context): Compiled {
  const bound = new Set(tags.flatMap(({ type, tokens }) => type === "statement" ? namesBoundBy(tokens) : []));
  const variables: Mapping = {};
  const steps: Compiled["steps"] = [];
  let offset = 0;
  let namesSecrets = false;

  const guarding: Guarding = {
    register(step) {
      if (steps.length > LIMITS.templateSteps / 10) fail("the template has too many references");
      return steps.push({ ...step, offset }) - 1;
    },
    use(name, key) {
      if (name === "secrets" && bound.has(name)) fail('"secrets" cannot be the name of a variable');
      namesSecrets ||= name === "secrets";
      // Fetched while rendering, so that a branch that is not taken needs no key.
      if (name === "secrets") return { code: "__secrets()", known: {} };
      const value = globalValue(context, name, key);
      if (name === "values") copyValues(value as Mapping, key, (variables.values ??= {}) as Mapping);
      else if (value !== undefined) variables[name] = value;
      return { code: name, known: bound.has(name) ? undefined : own(variables, name) };
    },
  };

  const rewritten = tags.map((tag) => {
    offset = tag.start;
    try {
      return rewrite(tag, text.slice(tag.start, tag.end), guarding);
    } catch (error) {
      throw new Failure(faultsOf(error, { file, line: countNewlines(text, 0, offset) + 1 }));
    }
  });
  return { tags: rewritten, variables, steps, bound, namesSecrets };
}

function copyValues(values: Mapping, key: string | undefined, into: Mapping): void {
  for (const name of key === undefined ? Object.keys(values) : [key]) {
    if (Object.hasOwn(values, name)) put(into, name, values[name]);
  }
}

function rewrite({ type, tokens, open, close }: Tag, written: string, guarding: Guarding): string {
  if (type === "inert") return written;
  if (type === "broken") fail(`the tag that starts with ${open} is not closed`, { hint: WAYS_OUT });
  if (type === "slip") {
    const name = tokens[0].text;
    fail(`".${name}" is Helm's way of writing ${name}`, { hint: `Drop the dot. ${WAYS_OUT}` });
  }
  const guard = type === "print" ? guardExpression : guardStatement;
  return `${open}${guard(tokens, guarding)} ${"\n".repeat(countNewlines(written))}${close}`;
}
