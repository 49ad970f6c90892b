import { isMapping, own } from "../../base/data.ts";
import { fail, Failure } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { suggest } from "../../base/nearest.ts";
import type { Budget } from "../budget.ts";
import { formatValue } from "./format.ts";
import { callFunction } from "./function.ts";
import type { Control, GoStatement, GoTemplate, Operand, Pipeline } from "./syntax.ts";
import { isEmpty, isNil, isStringMap, sortedEntries, typeName } from "./values.ts";

/** What a key that a mapping lacks gives: no value, the zero of the mapping's type, or a fault. */
export type MissingKey = "default" | "zero" | "error";

/** Runs a template with `data` as its dot. Functions such as `set` change `data` in place, as they do in Go. */
export function executeTemplate(template: GoTemplate, data: unknown, missingKey: MissingKey, budget: Budget): string {
  const run = new Run(template, missingKey, budget);
  try {
    run.body(template.body, data);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(error.faults.map((fault) => ({ ...fault, message: `${run.action}: ${fault.message}` })));
  }
  return run.output;
}

type Jump = "break" | "continue" | undefined;

class Run {
  output: string = "";
  /** The action that is being run, as written. */
  action: string = "";
  /** The variables in scope, with the innermost last. */
  #variables: { name: string; value: unknown }[] = [];
  #depth: number = 0;
  readonly #template: GoTemplate;
  readonly #missingKey: MissingKey;
  readonly #budget: Budget;

  constructor(template: GoTemplate, missingKey: MissingKey, budget: Budget) {
    this.#template = template;
    this.#missingKey = missingKey;
    this.#budget = budget;
  }

  /** Runs the template or one of its definitions, which sees none of the caller's variables. */
  body(statements: GoStatement[], dot: unknown): void {
    const callers = this.#variables;
    this.#variables = [{ name: "$", value: dot }];
    this.#block(statements, dot);
    this.#variables = callers;
  }

  #block(statements: GoStatement[], dot: unknown): Jump {
    if (++this.#depth > 2 * LIMITS.nesting) fail(`blocks and templates nest more than ${2 * LIMITS.nesting} deep`);
    const outerCount = this.#variables.length;
    let jump: Jump;
    for (const statement of statements) if ((jump = this.#statement(statement, dot))) break;
    this.#variables.length = outerCount;
    this.#depth--;
    return jump;
  }

  #statement(statement: GoStatement, dot: unknown): Jump {
    if (typeof statement === "string") return void this.#write(statement);
    this.action = statement.text;
    switch (statement.type) {
      case "break":
      case "continue":
        return statement.type;
      case "print": {
        const value = this.#pipeline(statement.pipeline, dot);
        if (statement.pipeline.variables.length > 0) return;
        if (typeof value === "object") this.#budget.spendOnWhole(value);
        return void this.#write(value === undefined ? "<no value>" : formatValue(value));
      }
      case "template": {
        const body = this.#template.definitions.get(statement.name) ?? fail("there is no template of this name");
        return void this.body(body, statement.pipeline && this.#pipeline(statement.pipeline, dot));
      }
      default: {
        const outerCount = this.#variables.length;
        const jump = this.#control(statement, dot);
        this.#variables.length = outerCount;
        return jump;
      }
    }
  }

  #control({ type, pipeline, body, otherwise }: Control, dot: unknown): Jump {
    const value = this.#pipeline(pipeline, dot);
    if (type !== "range") {
      if (isMapping(value)) this.#budget.spend(Object.keys(value).length);
      return isEmpty(value) ? this.#block(otherwise, dot) : this.#block(body, type === "with" ? value : dot);
    }
    const [item, key] = pipeline.variables.map((name) => this.#variable(name)).reverse();
    if (key && typeof value === "bigint") fail("a range over a number has only one variable");
    if (isMapping(value)) this.#budget.spend(Object.keys(value).length);
    let ran = false;
    for (const entry of entriesOf(value)) {
      this.#budget.spend(1);
      ran = true;
      if (key) key.value = entry[0];
      if (item) item.value = entry[1];
      if (this.#block(body, entry[1]) === "break") break;
    }
    return ran ? undefined : this.#block(otherwise, dot);
  }

  #write(text: string): void {
    this.#budget.spendOnText(text.length + 1);
    this.output += text;
  }

  /** A pipeline never gives null: what was a nil in a mapping is no value once it has been through one. */
  #pipeline({ variables, assigns, commands }: Pipeline, dot: unknown): unknown {
    let value: unknown;
    for (let index = 0; index < commands.length; index++) {
      value = this.#command(commands[index], dot, index === 0 ? [] : [value]) ?? undefined;
    }
    for (const name of variables) {
      if (assigns) this.#variable(name).value = value;
      else this.#variables.push({ name, value });
    }
    return value;
  }

  #command(command: Operand[], dot: unknown, piped: unknown[]): unknown {
    const first = command[0];
    if (first.type !== "function") {
      if (command.length + piped.length > 1) fail("only a function takes arguments");
      return first.type === "nil" ? fail("nil cannot stand alone") : this.#operand(first, dot);
    }
    this.#budget.spend(1);
    const operands = command.slice(1);
    if (first.name === "and" || first.name === "or") {
      // These two stop at the first argument that decides, so `and .a .a.b` never reads .a.b without .a.
      for (const [index, operand] of operands.entries()) {
        const value = this.#operand(operand, dot);
        const isLast = index === operands.length + piped.length - 1;
        if (isLast || isEmpty(value) === (first.name === "and")) return value;
      }
      return callFunction(first.name, first.definition, piped, this.#budget);
    }
    const args = operands.map((operand) => this.#operand(operand, dot));
    args.push(...piped);
    return callFunction(first.name, first.definition, args, this.#budget);
  }

  #operand(operand: Operand, dot: unknown): unknown {
    this.#budget.spend(1);
    switch (operand.type) {
      case "literal":
        return operand.value;
      case "nil":
        return undefined;
      case "dot":
        return dot;
      case "variable":
        return this.#variable(operand.name).value;
      case "function":
        return this.#command([operand], dot, []);
      case "pipeline":
        return this.#pipeline(operand, dot);
      case "fields":
        return operand.names.reduce((value, name) => this.#field(value, name), this.#operand(operand.of, dot));
    }
  }

  #variable(name: string): { value: unknown } {
    const index = this.#variables.findLastIndex((variable) => variable.name === name);
    this.#budget.spend((this.#variables.length - index) >> 3);
    return this.#variables[index] ?? fail(`${name} is not defined`);
  }

  #field(parent: unknown, name: string): unknown {
    this.#budget.spend(1);
    if (parent === undefined && this.#missingKey !== "error") return undefined;
    if (!isMapping(parent)) fail(`cannot read .${name} of ${isNil(parent) ? "nil" : `a ${typeName(parent)}`}`);
    const value = own(parent, name);
    if (value !== undefined || this.#missingKey === "default") return value;
    if (this.#missingKey === "zero") return isStringMap(parent) ? "" : null;
    fail(`there is no key "${name}"`, { hint: suggest(name, Object.keys(parent)) });
  }
}

function* entriesOf(value: unknown): Generator<[key: unknown, item: unknown]> {
  if (Array.isArray(value)) { for (const [index, item] of value.entries()) yield [BigInt(index), item]; }
  else if (isMapping(value)) yield* sortedEntries(value);
  else if (typeof value === "bigint") { for (let count = 0n; count < value; count++) yield [count, count]; }
  else if (!isNil(value)) fail(`cannot range over a ${typeName(value)}`);
}
