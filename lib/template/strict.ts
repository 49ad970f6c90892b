// The engine's strict mode lets an undefined value through filters, `~` and comparisons, and never says which name it
// was. So an expression is written out again for the engine, with a test at each step that may find nothing:
//
//   user.name | upper   becomes   required(required(user)["name"]) | upper
//
// where `required` stands for Jinja that calls `__undefined` with the number of the step.

import { own } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import {
  type Argument,
  type CallExpression,
  type Expression,
  isFilter,
  type Key,
  type Part,
  textIn,
} from "./expression.ts";
import { ENGINE_FUNCTIONS, FILTERS, FILTERS_WITH_ARGUMENTS } from "./filters.ts";
import { READERS } from "./ownership.ts";
import { givesYaml, LIST_FILTERS, STRING_FILTERS } from "./print_rules.ts";

/** One step of a reference that may turn out undefined. */
export interface Step {
  /** As the user wrote it, up to and including this step. */
  written: string;
  /** The same for the step before, unless this is the first. */
  parent?: string;
  /** Undefined if it is computed. */
  key?: string;
  /** Whether the key is missing from an item of the list `parent`. */
  inItem?: boolean;
  /** Whether the fault is that it is none, where it would become text. */
  isNone?: boolean;
  /** Whether it is a call that reads a file. */
  isRead?: boolean;
}

/** What an expression needs to know of the template around it. */
export interface NameScope {
  /** The names that the template's statements bind. */
  bound: ReadonlySet<string>;
  /** Those of them that stand for an imported file. */
  modules: ReadonlySet<string>;
  /** Whether a name may hold part of a skeleton, which takes a macro, a block, a recursive loop or another file. */
  holdsSkeletons: boolean;
  /** Registers a step, and returns the number by which the engine will report it. */
  register(step: Step): number;
  /** Hands a global to the engine, or only `key` of it, and returns its value. Secrets are not known in advance. */
  global(name: string, key: string | undefined): unknown;
}

/** What becomes of an expression's value. */
export interface Use {
  /** Whether it may be undefined, as before `default`. */
  optional?: boolean;
  /** Whether it is printed or passed on whole. Markers in it then stay, where any other use gets plain text. */
  passedOn?: boolean;
  /** The key that is looked up in it. */
  lookup?: Expression;
  /** Whether a filter follows, so that it needs no brackets. The engine allows only so many of those. */
  filtered?: boolean;
}

const MAY_FIND_NOTHING = ["first", "last", "min", "max", "attr"];
/** The filters that leave markers as they are, and so can be applied before the values are put in. */
const KEEP_MARKERS = ["indent", "trim", "safe", "default", "d"];
/** The filters that look at an attribute of each item, and whether its name may also be their first argument. */
const ATTRIBUTE_FILTERS = new Map<string, "first" | "named">([
  ["selectattr", "first"],
  ["rejectattr", "first"],
  ["groupby", "first"],
  ["map", "named"],
  ["sort", "named"],
  ["unique", "named"],
]);
/** What mends the result of some of the engine's filters. */
const AFTER_ENGINE_FILTER = new Map([
  // Its result has no length.
  ["split", "|list"],
  // Their result would pass for YAML.
  ["escape", "|__text|first"],
  ["e", "|__text|first"],
  // It leaves characters that YAML takes for line breaks.
  ["tojson", "|__escapeUnprintable|first"],
]);
/** In order, with their defaults. The engine takes them only by position. */
const INDENT_PARAMETERS = [["width", "4"], ["first", "false"], ["blank", "false"]];
const MAX_PATH_LENGTH = 200;
const MAX_REPEATED_LENGTH = 64 * 1024;

/** The engine's code for an expression. A key or filter can follow it without more brackets. */
export function strict(expression: Expression, scope: NameScope, use: Use = {}): string {
  switch (expression.type) {
    case "literal":
      // The code of a tag has to stay on one line.
      return expression.written.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\n/gs, (part) => (
        part === "\n" ? " " : part.replaceAll("\n", "\\n")
      ));
    case "name":
      return variable(expression.name, scope, use);
    case "key":
      return lookup(expression, scope, use);
    case "compound":
      return `(${strictParts(expression.parts, scope)})`;
    case "conditional": {
      const { then, condition, otherwise } = expression;
      const branch = (it: Expression): string => strict(it, scope, { passedOn: use.passedOn });
      return `(${branch(then)} if ${strict(condition, scope)}${otherwise ? ` else ${branch(otherwise)}` : ""})`;
    }
    case "filter":
      return filter(expression, scope, use);
    case "call":
      return call(expression, scope, use);
    case "method": {
      if (callsMacro(expression, scope)) return call(expression, scope, use);
      const { subject, name, args } = expression;
      const code = strict(subject, scope);
      // The engine has Python's `get` only without a fallback.
      if (name !== "get" || args.length !== 2) return `${code}.${name}${argumentList(args, scope)}`;
      return firstDefined(`${code}[${strict(args[0].value, scope)}]`, strict(args[1].value, scope));
    }
    default: {
      const { type, subject, name, args } = expression;
      const code = strict(subject, scope, { optional: name === "defined" || name === "undefined" });
      return `(${code} is ${type === "test" ? "" : "not "}${name}${argumentList(args, scope)})`;
    }
  }
}

export function strictParts(parts: readonly Part[], scope: NameScope, use: Use = {}): string {
  return parts.map((part, at) => {
    if (typeof part === "string") return part;
    const code = strict(part, scope, use);
    return parts[at - 1] === "~" || parts[at + 1] === "~" ? notNone(code, part, scope) : code;
  }).join(" ");
}

function call(expression: CallExpression, scope: NameScope, { optional, passedOn }: Use): string {
  const { subject, args, written } = expression;
  if (subject.type === "name" && READERS.includes(subject.name) && !scope.bound.has(subject.name)) {
    if (args.length !== 1 || args[0].name) fail(`${subject.name} takes one path`);
    // The list is empty if there is no such file.
    const code = `(__read("${subject.name}", ${strict(args[0].value, scope)})|first)`;
    return optional ? code : required(code, scope.register({ written, isRead: true }));
  }
  const code = strictCall(expression, scope);
  return !callsMacro(expression, scope) ? code : passedOn ? `(${code}|safe)` : `(${code}|string|__text|first)`;
}

/** A call and nothing around it, as `{% call %}` needs it. */
export function strictCall(call: CallExpression, scope: NameScope): string {
  const { subject, name, args } = call;
  const callee = subject.type === "name" ? subject.name : strict(subject, scope);
  return callee + (name && `.${name}`) + argumentList(args, scope, { passedOn: callsMacro(call, scope) });
}

/** Whether an expression is `labels()`, or `shared.labels()` where `shared` is an imported file. */
export function callsMacro(expression: Expression, { modules, bound }: NameScope): boolean {
  if ((expression.type !== "call" && expression.type !== "method") || expression.subject.type !== "name") return false;
  const { name } = expression.subject;
  if (expression.type === "method") return modules.has(name);
  return !ENGINE_FUNCTIONS.includes(name) && (bound.has(name) || !READERS.includes(name));
}

function argumentList(args: readonly Argument[], scope: NameScope, use: Use = {}): string {
  const prefix = (name: string | undefined): string => !name ? "" : name[0] === "*" ? name : `${name}=`;
  return `(${args.map(({ name, value }) => prefix(name) + strict(value, scope, use)).join(", ")})`;
}

/** Evaluates `code` only once, so that nested references stay linear, and reports a step unless `filter` keeps it. */
function tested(code: string, filter: string, report: string): string {
  // `__undefined` reports the fault, and `._` on its result stops the engine.
  return `([${code}]|${filter}|list or __undefined(${report})._)[0]`;
}

/** `parent` supplies the names for a hint. */
function required(code: string, step: number, parent?: string): string {
  const siblings = parent === undefined ? "" : `, ${parent}|list if ${parent} is mapping else []`;
  return tested(code, 'select("defined")', step + siblings);
}

/** Code that is about to stand twice, which a chain of filters could otherwise double again and again. */
function repeatable(code: string): string {
  if (code.length > MAX_REPEATED_LENGTH) fail("the expression is too long", { hint: "Split it with {% set %}." });
  return code;
}

function variable(name: string, scope: NameScope, { optional, passedOn, lookup }: Use): string {
  const isBound = scope.bound.has(name);
  if (name === "secrets" && isBound) fail('"secrets" cannot be the name of a variable');
  // Under another name, its macros would not be known for what they are.
  if (scope.modules.has(name) && !lookup) fail(`${name} is an imported file`, { hint: `Name a part: ${name}.NAME.` });
  // Secrets are fetched while rendering, so that a branch that is not taken needs no key.
  if (name === "secrets") return "__secrets()";
  if (scope.global(name, textIn(lookup)) !== undefined && !isBound) return name;
  // A function of the engine is there to be called. As a value, its name is as undefined as any other.
  const code = ENGINE_FUNCTIONS.includes(name) && !isBound ? "__nothing" : name;
  // `valeus.port | default(80)` is a typo, whereas `values.db.port | default(80)` may lack any later step.
  const value = optional && !lookup ? code : required(code, scope.register({ written: name, key: name }));
  return isBound && scope.holdsSkeletons && !passedOn ? asText(name, value) : value;
}

/** `tested`, but with the values put in if `code` turns out to be part of a skeleton. */
function asText(code: string, tested: string): string {
  return `(${code}|__text|first if ${code} is safe else ${tested})`;
}

function lookup(expression: Key, scope: NameScope, { optional, passedOn }: Use): string {
  const { subject, key, written } = expression;
  const parent = strict(subject, scope, { optional, lookup: key });
  const code = `${optional && subject.type !== "name" ? `(${parent}|default({}))` : parent}[${strict(key, scope)}]`;
  const tested = optional || knownValue(expression, scope) !== undefined
    ? code
    : required(code, scope.register({ written, parent: subject.written, key: textIn(key) }), pathOf(subject));
  const isImported = subject.type === "name" && scope.modules.has(subject.name);
  return isImported && !passedOn ? asText(repeatable(code), tested) : tested;
}

/** The value of a reference, if that is known before rendering, which saves testing it. */
function knownValue(expression: Expression, scope: NameScope, usedKey?: string): unknown {
  if (expression.type === "name") {
    return scope.bound.has(expression.name) ? undefined : scope.global(expression.name, usedKey);
  }
  const key = expression.type === "key" ? textIn(expression.key) : undefined;
  return key === undefined ? undefined : own(knownValue((expression as Key).subject, scope, key), key);
}

/** The code of a short reference that consists of plain keys, without its tests. */
function pathOf(expression: Expression): string | undefined {
  if (expression.type === "name") return expression.name === "secrets" ? "__secrets()" : expression.name;
  if (expression.type === "call" && expression.subject.written === "read_yaml") {
    const path = textIn(expression.args[0]?.value);
    return path && /^[\w./-]+$/.test(path) ? `(__read("read_yaml", "${path}")|first)` : undefined;
  }
  if (expression.type !== "key" || expression.written.length > MAX_PATH_LENGTH) return undefined;
  const { subject, key } = expression;
  const parent = (key.type === "name" || key.type === "literal") && !key.written.includes("\n") && pathOf(subject);
  return parent ? `${parent}[${key.written}]` : undefined;
}

function filter(call: CallExpression, scope: NameScope, use: Use): string {
  const { subject, name, args } = call;
  const isDefault = isFilter(call, "default", "d");
  const passedOn = use.passedOn && KEEP_MARKERS.includes(name);
  let input = strict(subject, scope, { optional: isDefault, passedOn, filtered: true });
  if (isDefault && args.length === 1) {
    // In `x | default(a) | default(b)`, `a` may be undefined too.
    return firstDefined(input, strict(args[0].value, scope, { optional: use.optional, passedOn }));
  }
  input = STRING_FILTERS.includes(name) ? notNone(input, subject, scope) : allHaveAttribute(input, call, scope);
  const code = markedIfYaml(input + filterCode(call, scope), call, scope, passedOn);
  if (MAY_FIND_NOTHING.includes(name) && !use.optional) {
    return required(code, scope.register({ written: call.written, parent: subject.written }));
  }
  return use.filtered ? code : `(${code})`;
}

/** The engine's own `default` takes a fallback that is none or undefined for empty text. */
function firstDefined(code: string, fallback: string): string {
  return `([${code}, ${fallback}]|select("defined")|first)`;
}

/** For a value that is about to become text, which for none would be "none". */
function notNone(code: string, expression: Expression, scope: NameScope): string {
  const isMadeByFilter = expression.type === "filter" && !isFilter(expression, "default", "d", ...MAY_FIND_NOTHING);
  if (isMadeByFilter || textIn(expression) !== undefined || knownValue(expression, scope) !== undefined) return code;
  return tested(code, 'reject("none")', String(scope.register({ written: expression.written, isNone: true })));
}

/** What follows a value to put it through a filter. */
function filterCode(call: CallExpression, scope: NameScope): string {
  const { name, args } = call;
  if (Object.hasOwn(FILTERS, name)) return ownFilter(call, scope);
  if (name === "indent") return `|indent(${indentArguments(args, scope)})`;
  return `|${name}${argumentList(args, scope)}${AFTER_ENGINE_FILTER.get(name) ?? ""}`;
}

/** The engine's mark for text that needs no escaping is our mark for YAML. It follows a value through names and calls. */
function markedIfYaml(code: string, call: CallExpression, scope: NameScope, passedOn: boolean | undefined): string {
  const { subject, name } = call;
  if (givesYaml(call)) {
    return name === "map" ? `${code}|map("safe")` : LIST_FILTERS.includes(name) ? code : `${code}|safe`;
  }
  // The engine's `trim` drops the mark that a macro's output has.
  if (name !== "trim" || !passedOn) return code;
  if (callsMacro(subject, scope)) return `${code}|safe`;
  return isVariable(subject, scope) ? `[${code}]|map("safe" if ${pathOf(subject)} is safe else "string")|first` : code;
}

/** Whether an expression is a name that a statement binds, here or in an imported file. */
function isVariable(expression: Expression, { bound, modules }: NameScope): boolean {
  if (expression.type === "name") return bound.has(expression.name);
  return expression.type === "key" && modules.has(expression.subject.written) && pathOf(expression) !== undefined;
}

/**
 * A call of one of nyl's filters. It takes JSON, the one form in which null and large integers reach it intact, and
 * gives a list unless it fails, so that `first` stops the engine at that line.
 */
function ownFilter({ name, args }: CallExpression, scope: NameScope): string {
  if (args.length === 0) return `|tojson|__${name}|first`;
  if (!FILTERS_WITH_ARGUMENTS.includes(name)) fail(`${name} takes no arguments`);
  const [named, others] = [args.filter((it) => it.name), args.filter((it) => !it.name)];
  const all = others.map(({ value }) => strict(value, scope));
  if (named.length > 0) all.push(`dict${argumentList(named, scope)}`);
  return `|tojson|__${name}([${all.join(", ")}]|tojson)|first`;
}

function indentArguments(args: readonly Argument[], scope: NameScope): string {
  const unknown = args.find(({ name }, at) => name ? !INDENT_PARAMETERS.some(([it]) => it === name) : at > 2);
  if (unknown) fail("indent takes only width, first and blank");
  return INDENT_PARAMETERS.map(([parameter, fallback], position) => {
    const given = args.find(({ name }, at) => name ? name === parameter : at === position);
    return given ? strict(given.value, scope) : fallback;
  }).join(", ");
}

/** Tests that each item of the list `code` has the attribute that a filter takes from it, unless the filter copes. */
function allHaveAttribute(code: string, { subject, name, args }: CallExpression, scope: NameScope): string {
  if (!ATTRIBUTE_FILTERS.has(name)) return code;
  const named = (it: string): Expression | undefined => args.find((argument) => argument.name === it)?.value;
  const attribute = named("attribute") ?? (ATTRIBUTE_FILTERS.get(name) === "first" ? args[0]?.value : undefined);
  if (!attribute || named("default") || /^(un)?defined$/.test(textIn(args[1]?.value) ?? "")) return code;

  const [key, parent] = [textIn(attribute), subject.written];
  const step = scope.register({
    written: `${key ?? attribute.written} of an item in ${parent}`,
    parent,
    key,
    inItem: true,
  });
  const lacking = `${repeatable(code)}|map(attribute=${strict(attribute, scope)})|select("undefined")|list`;
  return `(__undefined(${step}, ${code}|select("mapping")|first|default({})|list)._ if ${lacking} else ${code})`;
}
