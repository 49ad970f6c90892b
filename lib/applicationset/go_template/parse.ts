import { fail, Failure } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { didYouMean } from "../../base/nearest.ts";
import { unsupported } from "../unsupported.ts";
import { FUNCTIONS, OTHER_FUNCTIONS } from "./functions.ts";
import type { Control, GoStatement, GoTemplate, Operand, Pipeline } from "./syntax.ts";
import { type Action, type GoToken, scan } from "./tokens.ts";

/** No Argo CD that nyl knows has the function. A later one may. */
export class UnknownFunction extends Failure {}

/** Parses the language of Go's text/template. A function that only Argo CD has is `Unsupported`, called or not. */
export function parseTemplate(source: string): GoTemplate {
  return new Parser(scan(source)).template();
}

/** What a statement may refer to where it stands. */
interface Scope {
  variables: Set<string>;
  inRange: boolean;
  depth: number;
}

class Parser {
  readonly #definitions = new Map<string, GoStatement[]>();
  /** The pieces and the current action's tokens that are still to be read, each with the next one last. */
  readonly #pieces: (string | Action)[];
  #tokens: GoToken[] = [];
  #action: string = "";

  constructor(pieces: (string | Action)[]) {
    this.#pieces = pieces.reverse();
  }

  template(): GoTemplate {
    const { body, closer } = this.#statements({ variables: new Set("$"), inRange: false, depth: 0 });
    if (closer) this.#refuse("has no if, with or range before it");
    return { body, definitions: this.#definitions };
  }

  /** Reads up to an `end` or an `else`, which is the `closer`, or to the end of the template. */
  #statements(scope: Scope): { body: GoStatement[]; closer?: string } {
    const body: GoStatement[] = [];
    for (let piece; (piece = this.#pieces.pop()) !== undefined;) {
      if (typeof piece === "string") {
        body.push(piece);
        continue;
      }
      [this.#tokens, this.#action] = [piece.tokens.reverse(), piece.text];
      const closer = this.#take("end") ?? this.#take("else");
      if (closer) return { body, closer };
      body.push(this.#statement(scope));
    }
    return { body };
  }

  #statement(scope: Scope): GoStatement {
    const text = this.#action;
    const control = this.#take("if") ?? this.#take("with") ?? this.#take("range");
    if (control) return this.#control(control, scope);
    const jump = this.#take("break") ?? this.#take("continue");
    if (jump) {
      if (!scope.inRange) this.#refuse("is outside a range");
      this.#expectEnd();
      return { type: jump, text };
    }
    const keyword = this.#take("define") ?? this.#take("block") ?? this.#take("template");
    if (!keyword) return { type: "print", text, pipeline: this.#wholePipeline(scope) };

    const name = this.#tokens.pop()?.value;
    if (typeof name !== "string") this.#refuse("needs a name in quotes");
    if (keyword === "define" && scope.depth > 0) this.#refuse("is inside another block");
    const hasPipeline = keyword === "block" || (keyword === "template" && this.#tokens.length > 0);
    const pipeline = hasPipeline ? this.#wholePipeline(scope) : undefined;
    this.#expectEnd();
    if (keyword !== "template") this.#define(name, scope);
    return keyword === "define" ? "" : { type: "template", text, name, pipeline };
  }

  #define(name: string, { depth }: Scope): void {
    const body = this.#upToEnd(this.#action, this.#inner({ variables: new Set("$"), inRange: false, depth }));
    const isBlank = (statements: GoStatement[]): boolean =>
      statements.every((it) => typeof it === "string" && !it.trim());
    if (isBlank(this.#definitions.get(name) ?? [])) this.#definitions.set(name, body);
    else if (!isBlank(body)) fail(`the template "${name}" is defined twice`);
  }

  #control(type: Control["type"], outer: Scope): Control {
    const text = this.#action;
    const scope = this.#inner(outer);
    const pipeline = this.#wholePipeline(scope, type === "range" ? 2 : 1);
    const { body, closer } = this.#statements({ ...scope, inRange: scope.inRange || type === "range" });
    if (!closer) fail(`${text} has no {{ end }}`);
    // `else if` and `else with` open a block that shares this one's `end`.
    if (closer === "else" && type !== "range" && this.#take(type)) {
      return { type, text, pipeline, body, otherwise: [this.#control(type, scope)] };
    }
    this.#expectEnd();
    return { type, text, pipeline, body, otherwise: closer === "else" ? this.#upToEnd(text, scope) : [] };
  }

  #upToEnd(opener: string, scope: Scope): GoStatement[] {
    const { body, closer } = this.#statements(scope);
    if (closer !== "end") fail(`${opener} has ${closer ? "an {{ else }} too many" : "no {{ end }}"}`);
    this.#expectEnd();
    return body;
  }

  #inner(scope: Scope): Scope {
    return { ...this.#deeper(scope), variables: new Set(scope.variables) };
  }

  #deeper(scope: Scope): Scope {
    if (scope.depth >= LIMITS.nesting) fail(`the template nests more than ${LIMITS.nesting} levels deep`);
    return { ...scope, depth: scope.depth + 1 };
  }

  #wholePipeline(scope: Scope, maxVariables: number = 1): Pipeline {
    const pipeline = this.#pipeline(scope, maxVariables);
    this.#expectEnd();
    return pipeline;
  }

  #pipeline(scope: Scope, maxVariables: number): Pipeline {
    const variables: string[] = [];
    let sign: string | undefined = ",";
    while (sign === "," && this.#tokens.at(-1)?.type === "variable" && /^(:?=|,)$/.test(this.#peek(2))) {
      variables.push(this.#tokens.pop()!.text);
      sign = this.#tokens.pop()!.text;
    }
    if (variables.length > maxVariables || (variables.length > 0 && sign === ",")) this.#refuse("has a stray comma");
    for (const name of variables) scope.variables.add(name);

    const commands: Operand[][] = [];
    do {
      const command = this.#command(scope);
      if (command.length === 0 && (commands.length === 0 || this.#peek() === "|")) this.#refuse("lacks a value");
      if (commands.length > 0 && ["literal", "nil", "dot"].includes(command[0]?.type)) {
        this.#refuse("has no function after |");
      }
      if (command.length > 0) commands.push(command);
    } while (this.#take("|"));
    return { type: "pipeline", variables, assigns: sign === "=", commands };
  }

  #command(scope: Scope): Operand[] {
    const operands: Operand[] = [];
    while (!["", "|", ")"].includes(this.#peek())) {
      if (operands.length > 0 && !this.#tokens.at(-1)!.spaced) this.#expectEnd();
      const first = this.#tokens.at(-1)!.type === "field" ? undefined : this.#term(scope);
      const names = first ? [] : [this.#tokens.pop()!.text.slice(1)];
      while (this.#tokens.at(-1)?.type === "field" && !this.#tokens.at(-1)!.spaced) {
        if (["literal", "nil", "dot"].includes(first?.type ?? "")) this.#expectEnd();
        names.push(this.#tokens.pop()!.text.slice(1));
      }
      operands.push(first && names.length === 0 ? first : { type: "fields", of: first ?? { type: "dot" }, names });
    }
    return operands;
  }

  #term(scope: Scope): Operand {
    if (this.#take(".")) return { type: "dot" };
    if (this.#take("nil")) return { type: "nil" };
    if (this.#take("(")) {
      const pipeline = this.#pipeline(this.#deeper(scope), 1);
      return this.#take(")") ? pipeline : this.#refuse("lacks a )");
    }
    const { type, text, value } = this.#tokens.pop()!;
    if (type === "literal") return { type, value };
    if (type === "variable") {
      return scope.variables.has(text) ? { type, name: text } : this.#refuse(`uses ${text}, which is not defined`);
    }
    if (type === "sign" || KEYWORDS.includes(text)) this.#refuse(`has an unexpected ${text}`);
    const definition = FUNCTIONS.get(text);
    if (definition) return { type: "function", name: text, definition };
    if (OTHER_FUNCTIONS.has(text)) unsupported(`nyl does not have the template function "${text}"`);
    // A word that stands alone is a parameter in the old syntax.
    const alone = /^\{\{-?\s*([\w.]+)\s*-?\}\}$/.exec(this.#action)?.[1];
    const hint = alone
      ? `With goTemplate, write {{ .${alone} }}.`
      : didYouMean(text, [...FUNCTIONS.keys(), ...OTHER_FUNCTIONS]);
    throw new UnknownFunction([{ message: `${this.#action}: "${text}" is not a function`, hint }]);
  }

  #peek(ahead: number = 1): string {
    return this.#tokens.at(-ahead)?.text ?? "";
  }

  #take<T extends string>(text: T): T | undefined {
    return this.#peek() === text ? this.#tokens.pop()!.text as T : undefined;
  }

  #expectEnd(): void {
    if (this.#tokens.length > 0) this.#refuse(`has an unexpected ${this.#peek()}`);
  }

  #refuse(problem: string): never {
    fail(`${this.#action} ${problem}`);
  }
}

const KEYWORDS = ["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"];
