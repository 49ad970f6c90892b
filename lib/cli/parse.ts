import { createLog } from "../base/log.ts";
import { didYouMean } from "../base/nearest.ts";
import { host } from "../host/mod.ts";
import { type Call, type Command, type Flag, type Flags, GLOBAL_FLAGS, operandWords, UsageError } from "./command.ts";

export function takesValue(flag: Flag): boolean {
  return flag.value !== undefined || flag.choices !== undefined;
}

/** A flag as it was typed. */
interface Typed {
  name: string;
  rawName: string;
  value?: string;
  inlineValue?: boolean;
}

async function split(args: string[], flags: Flags): Promise<{ typed: Typed[]; operands: string[] }> {
  // The plugin is given no flags, and loading the parser would be a sixth of its time.
  if (!args.some((arg) => arg.startsWith("-"))) return { typed: [], operands: args };
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, flag]) => [
      name,
      { type: takesValue(flag) ? "string" as const : "boolean" as const, ...flag.short && { short: flag.short } },
    ]),
  );
  // Not strict, so that the messages are ours.
  const { tokens, positionals } = (await import("node:util")).parseArgs({ args, options, strict: false, tokens: true });
  return { typed: tokens.filter((token) => token.kind === "option"), operands: positionals };
}

export async function parseCall(command: Command, args: string[]): Promise<Call> {
  const flags = { ...command.flags, ...GLOBAL_FLAGS };
  const { typed, operands } = await split(args, flags);

  const given = new Map<string, string[]>();
  for (const { name, rawName, value, inlineValue } of typed) {
    if (!Object.hasOwn(flags, name)) {
      const hint = didYouMean(rawName, Object.keys(flags).map((known) => `--${known}`));
      throw new UsageError(`unknown flag ${rawName}${hint ? `. ${hint}` : ""}`);
    }
    checkValue(rawName, flags[name], !inlineValue && /^-./.test(value ?? "") ? undefined : value);
    if (given.has(name) && takesValue(flags[name]) && !flags[name].repeatable) {
      throw new UsageError(`${rawName} is given twice`);
    }
    given.set(name, [...given.get(name) ?? [], value ?? ""]);
  }
  if (!given.has("help")) checkOperands(command, operands);

  const text = (name: string): string | undefined => given.get(name)?.[0] ?? flags[name]?.choices?.[0];
  const colors = (stream: "stdout" | "stderr") => (): boolean =>
    text("color") === "auto" ? !host.env().NO_COLOR && host.isTerminal(stream) : text("color") === "always";
  return {
    operands,
    text,
    log: createLog(given.has("verbose"), colors("stderr")),
    has: (name) => given.has(name),
    list: (name) => given.get(name) ?? [],
    color: colors("stdout"),
  };
}

function checkValue(name: string, flag: Flag, value: string | undefined): void {
  if (takesValue(flag) ? !value : value !== undefined) {
    throw new UsageError(`${name} ${takesValue(flag) ? "needs a" : "takes no"} value`);
  }
  if (flag.choices && !flag.choices.includes(value!)) {
    throw new UsageError(`${name} takes ${flag.choices.join(", ")}; not "${value}"`);
  }
}

function checkOperands({ operands: usage }: Command, operands: string[]): void {
  const names = usage.split(" ").filter((name) => name !== "");
  const missing = names.filter((name) => !name.startsWith("["))[operands.length];
  if (missing !== undefined) throw new UsageError(`${missing} is missing`);
  if (operands.length > names.length && !usage.includes("...")) {
    throw new UsageError(`unexpected argument "${operands[names.length]}"`);
  }
  names.forEach((name, index) => {
    const words = operandWords(name);
    if (words && index < operands.length && !words.includes(operands[index])) {
      throw new UsageError(`expected ${words.join(", ")}; not "${operands[index]}"`);
    }
  });
}
