import { type Mapping, own, put } from "../../base/data.ts";
import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { countNewlines } from "../../base/text.ts";
import type { Context } from "../../project/context.ts";
import { guardExpression, type Guarding, SECRETS, type Step } from "./guard.ts";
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
}

export function compile(text: string, tags: readonly Tag[], context: Context): Compiled {
  const bound = new Set(tags.flatMap(({ type, tokens }) => type === "statement" ? namesBoundBy(tokens) : []));
  const compiled: Compiled = { tags: [], variables: { profile: context.profile }, steps: [], bound };
  const { variables, steps } = compiled;
  let offset = 0;

  const guarding: Guarding = {
    register(step) {
      if (steps.length > LIMITS.templateSteps / 10) fail("the template has too many references");
      return steps.push({ ...step, offset }) - 1;
    },
    use(name, key) {
      if (name === "secrets" && bound.has(name)) fail('"secrets" cannot be the name of a variable');
      if (name === "secrets") return SECRETS;
      if (name === "env") variables.env = context.variables.env;
      else if (name === "values") {
        const values = context.values(key);
        if (key === undefined) variables.values = { ...values };
        else if (own(values, key) === undefined) variables.values ??= {};
        else put((variables.values ??= {}) as Mapping, key, values[key]);
      }
      return bound.has(name) ? undefined : own(variables, name);
    },
  };

  for (const { type, start, end, tokens, open, close } of tags) {
    offset = start;
    try {
      if (type === "broken") fail(`the tag that starts with ${open} is not closed`, { hint: WAYS_OUT });
      const guard = type === "print" ? guardExpression : guardStatement;
      const newlines = "\n".repeat(countNewlines(text.slice(start, end)));
      compiled.tags.push(
        type === "inert" ? text.slice(start, end) : `${open}${guard(tokens, guarding)} ${newlines}${close}`,
      );
    } catch (error) {
      throw new Failure(faultsOf(error).map((it) => it.file ? it : { ...it, line: countNewlines(text, 0, start) + 1 }));
    }
  }
  return compiled;
}
