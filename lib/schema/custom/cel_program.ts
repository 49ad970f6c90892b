/**
 * Runs one CEL expression of a CRD. The library has no limit on work, backtracks in `matches`, and knows nothing of
 * Kubernetes' list types and escaped names. So the expression is first written anew, to go through cel_functions.ts:
 *
 *     self.all(x, x.__namespace__ == "a")
 *     budget.loop(self, 34).all(x, budget.equals(x["namespace"], "a"))
 */

import type { ASTNode } from "@marcbachmann/cel-js";
import { cached } from "../../base/data.ts";
import { type Budget, environment } from "./cel_functions.ts";

export interface Program {
  readsOldSelf: boolean;
  /** Undefined if the expression cannot be evaluated, or not within the budget. */
  run(variables: { self: unknown; oldSelf?: unknown }, budget: Budget): unknown;
}

const BUDGET = "nylBudget";
const LOOPS = ["all", "exists", "exists_one", "filter", "map"];
/** The library counts in UTF-16 and changes the case of any letter, where Kubernetes does neither. */
const ASCII_ONLY = ["indexOf", "lastIndexOf", "lowerAscii", "split", "substring", "trim", "upperAscii"];
const ESCAPES: Record<string, string> = { underscores: "__", dot: ".", dash: "-", slash: "/" };
const CHARACTERS_PER_STEP = 8;

const programs = new Map<string, Program>();

export function programOf(source: string): Program {
  return cached(programs, source, () => {
    const evaluate = compile(source);
    return {
      readsOldSelf: /(?<![.\w])oldSelf\b/.test(source.replace(/"[^"]*"|'[^']*'/g, "")),
      run(variables, budget) {
        try {
          const result = evaluate?.({ ...variables, [BUDGET]: budget });
          return budget.isSpent ? undefined : result;
        } catch {
          return undefined;
        }
      },
    };
  });
}

function compile(source: string): ((variables: Record<string, unknown>) => unknown) | undefined {
  try {
    return environment.parse(rewritten(environment.parse(source).ast, source));
  } catch {
    return undefined;
  }
}

function rewritten(root: ASTNode, source: string): string {
  const through = (name: string, ...args: string[]): string => `${BUDGET}.${name}(${args.join(", ")})`;
  const read = (node: ASTNode): string => through("read", write(node));

  function write(node: ASTNode): string {
    switch (node.op) {
      case "value":
      case "id":
        return source.slice(node.start, node.end);
      case ".":
        return `${write(node.args[0])}[${fieldName(node.args[1])}]`;
      case ".?":
        return `${write(node.args[0])}[?${fieldName(node.args[1])}]`;
      case "[]":
        return `${write(node.args[0])}[${write(node.args[1])}]`;
      case "[?]":
        return `${write(node.args[0])}[?${write(node.args[1])}]`;
      case "list":
        return `[${node.args.map(write).join(", ")}]`;
      case "map":
        return `{${node.args.map((entry) => entry.map(write).join(": ")).join(", ")}}`;
      case "call":
        return writeCall(...node.args);
      case "rcall":
        return writeMethod(...node.args);
      case "?:":
        return `(${write(node.args[0])} ? dyn(${write(node.args[1])}) : dyn(${write(node.args[2])}))`;
      case "!_":
      case "-_":
        return `(${node.op[0]}${write(node.args)})`;
      case "==":
        return through("equals", ...node.args.map(write));
      case "!=":
        return `(!${through("equals", ...node.args.map(write))})`;
      case "in":
        return through("isIn", ...node.args.map(write));
      case "+":
        return `(${node.args.map((it) => through("summand", write(it))).join(" + ")})`;
      default:
        return `(${node.args.map(write).join(` ${node.op} `)})`;
    }
  }

  function writeCall(name: string, args: ASTNode[]): string {
    const [first] = args;
    if (name === "has" && first.op === ".") return through("isIn", fieldName(first.args[1]), write(first.args[0]));
    if (name === "matches") return through(name, ...args.map(write));
    return `${name}(${args.map(read).join(", ")})`;
  }

  function writeMethod(name: string, receiver: ASTNode, args: ASTNode[]): string {
    const written = args.map(write);
    if (name === "matches") return through(name, write(receiver), ...written);
    if (name === "join") return through(name, write(receiver), written[0] ?? '""');
    const call = `${name}(${written.join(", ")})`;
    if (LOOPS.includes(name)) {
      return `${through("loop", write(receiver), `${Math.ceil(call.length / CHARACTERS_PER_STEP)}`)}.${call}`;
    }
    return `${through(ASCII_ONLY.includes(name) ? "ascii" : "read", write(receiver))}.${call}`;
  }

  return write(root);
}

/** A rule writes the field `max-age` as `max__dash__age`, and `namespace` as `__namespace__`. */
function fieldName(escaped: string): string {
  const name = escaped.replace(/__([a-z]+)__/g, (whole, word: string) => {
    if (Object.hasOwn(ESCAPES, word)) return ESCAPES[word];
    return whole === escaped ? word : whole;
  });
  return JSON.stringify(name);
}
