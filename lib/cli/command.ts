import type { Log } from "../base/log.ts";

export interface Flag {
  help: string;
  short?: string;
  /** What stands for the flag's value in help. A flag without this or `choices` is a switch. */
  value?: string;
  /** The values allowed; the first is the default. */
  choices?: readonly string[];
  repeatable?: boolean;
}

export type Flags = Record<string, Flag>;

/** Parsing, help and shell completion all come from this one definition. */
export interface Command {
  summary: string;
  /** As help shows them: `FILE [PATH...]`. Brackets make one optional, and dots let it repeat. */
  operands: string;
  description?: string;
  flags: Flags;
  examples: string[];
  /** Returns the exit status, or nothing for success. */
  run(call: Call): Promise<number | void> | number | void;
  /** The exit status if `run` fails, where that is not 1. */
  failureStatus?(call: Call): number;
}

/** An operand in lower case, such as `bash|zsh|fish`, is one of these words as it stands. */
export function operandWords(operand: string): string[] | undefined {
  return /^\[?([a-z|-]+)\]?$/.exec(operand)?.[1].split("|");
}

/** One use of a command. */
export interface Call {
  operands: string[];
  log: Log;
  has(flag: string): boolean;
  /** A flag's value, or else its first choice. */
  text(flag: string): string | undefined;
  /** Every value of a repeatable flag. */
  list(flag: string): string[];
  /** Whether standard output should be coloured. */
  color(): boolean;
}

/** The command line itself is wrong, which is exit status 2. */
export class UsageError extends Error {}

export const GLOBAL_FLAGS: Flags = {
  verbose: { short: "v", help: "Say what is being done, on standard error" },
  color: { choices: ["auto", "always", "never"], help: "When to use colour; auto honours NO_COLOR" },
  help: { short: "h", help: "Show this help" },
};
