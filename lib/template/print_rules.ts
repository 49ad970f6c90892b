// What the form of an expression says about the value that it prints.

import { type Expression, isFilter, textIn } from "./expression.ts";
import type { Tag } from "./tree.ts";

const YAML_FILTERS = ["quote", "tojson", "toyaml", "indent", "safe"];
/** These give a list with some of the items that they are given. */
export const LIST_FILTERS = ["list", "sort", "unique"];
/** What these make of YAML is still YAML. */
const REARRANGING_FILTERS = ["trim", "replace", "lower", "upper", "join", ...LIST_FILTERS];
/** These take any value for its text. */
export const STRING_FILTERS = "string lower upper title capitalize trim replace indent safe".split(" ");
/** What these make of a variable is text, even if it has only digits. */
const TEXT_FILTERS = ["string", "slug", "sha256", "b64encode", "urlencode"];

/** Whether an expression is YAML on purpose, as `x | toyaml | trim` and `hosts | map("quote") | join(", ")` are. */
export function givesYaml(expression: Expression): boolean {
  if (isFilter(expression, ...YAML_FILTERS)) return true;
  if (isFilter(expression, "map")) return YAML_FILTERS.includes(textIn(expression.args[0]?.value) ?? "");
  return isFilter(expression, ...REARRANGING_FILTERS) && givesYaml(expression.subject);
}

/** Whether an expression is the `", " if not loop.last` that stands between the items of a loop, and so is no value. */
export function isSeparator(expression: Expression): boolean {
  if (expression.type !== "conditional") return false;
  const texts = [textIn(expression.then), expression.otherwise ? textIn(expression.otherwise) : ""];
  return !texts.includes(undefined) && texts.includes("") && texts.join("").trim() === ",";
}

/**
 * Whether an expression's value may come from one of `variables`. A variable that only chooses the value, as in
 * `values.tags[env.NYL_CLUSTER]`, does not count.
 */
export function readsVariable(expression: Expression | undefined, variables: ReadonlySet<string>): boolean {
  const reads = (part: Expression | string | undefined): boolean =>
    typeof part !== "string" && readsVariable(part, variables);
  if (!expression || expression.type === "literal" || isFilter(expression, ...TEXT_FILTERS)) return false;
  if (expression.type === "name") return variables.has(expression.name);
  if (expression.type === "compound") return expression.parts.some(reads);
  if (expression.type === "conditional") return reads(expression.then) || reads(expression.otherwise);
  return reads(expression.subject) || (isFilter(expression, "default", "d") && reads(expression.args[0]?.value));
}

/** `env`, and the names that statements such as `{% set replicas = env.NYL_REPLICAS %}` give a variable's value. */
export function variablesIn(tags: readonly Tag[], inherited: Iterable<string>): Set<string> {
  const variables = new Set(["env", ...inherited]);
  for (const tag of tags) {
    if (tag.type !== "statement" || !["set", "with", "for"].includes(tag.keyword)) continue;
    const { parts, binds } = tag.statement;
    if (parts.some((part) => typeof part !== "string" && readsVariable(part, variables))) {
      for (const name of binds) variables.add(name);
    }
  }
  return variables;
}

/** The global that an expression would print whole, as `env`, `"web-" ~ env` and `env | default("dev")` would. */
export function wholeGlobalIn(expression: Expression | string | undefined): string | undefined {
  if (expression === undefined || typeof expression === "string") return undefined;
  if (expression.type === "name") {
    return ["values", "env", "secrets", "release"].find((name) => name === expression.name);
  }
  if (expression.type === "conditional") return wholeGlobalIn(expression.then) ?? wholeGlobalIn(expression.otherwise);
  if (expression.type === "compound" && expression.parts.includes("~")) {
    return expression.parts.map(wholeGlobalIn).find(Boolean);
  }
  return isFilter(expression, "default", "d", ...STRING_FILTERS) ? wholeGlobalIn(expression.subject) : undefined;
}
