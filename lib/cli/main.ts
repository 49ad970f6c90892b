import config from "../../deno.json" with { type: "json" };
import { exit, heedSignals } from "../base/cleanup.ts";
import { faultsOf } from "../base/fault.ts";
import { createLog } from "../base/log.ts";
import { suggest } from "../base/nearest.ts";
import { host } from "../host/mod.ts";
import { type Call, type Command, UsageError } from "./command.ts";
import { ALIASES, COMMANDS, loadCommands } from "./commands.ts";
import { commandHelp, overview } from "./help.ts";
import { print, printFaults } from "./output.ts";
import { parseCall } from "./parse.ts";

export async function main(): Promise<never> {
  const status = await dispatch(host.args());
  await heedSignals(true);
  exit(status);
}

async function dispatch(args: string[]): Promise<number> {
  // Global flags may come before the command.
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && args[index - 1] !== "--color");
  const name = Object.hasOwn(ALIASES, args[at]) ? ALIASES[args[at]] : args[at];
  if (name === "help") return dispatch([...args.slice(at + 1), "--help"]);

  let command: Command | undefined;
  let call: Call | undefined;
  try {
    if (name === undefined) return await withoutCommand(args);
    if (!Object.hasOwn(COMMANDS, name)) {
      throw new UsageError(`unknown command "${name}". ${suggest(name, Object.keys(COMMANDS))}`);
    }
    ({ command } = await COMMANDS[name]());
    call = await parseCall(command, args.toSpliced(at, 1));
    const status = call.has("help") ? print(commandHelp(name, command)) : await command.run(call);
    call.log.progress("");
    return status ?? 0;
  } catch (error) {
    const log = call?.log ?? createLog(false);
    if (error instanceof UsageError) {
      log.info(`nyl: ${error.message}\n  See nyl ${command ? `${name} ` : ""}--help.`);
      return 2;
    }
    printFaults(faultsOf(error), log);
    return (call && command?.failureStatus?.(call)) ?? 1;
  }
}

async function withoutCommand(args: string[]): Promise<number> {
  if (args.includes("--version") || args.includes("-V")) print(`nyl ${config.version}\n`);
  else if (args.includes("--help") || args.includes("-h")) print(overview(await loadCommands()));
  else if (args.length > 0) throw new UsageError(`expected a command, not ${args[0]}`);
  else {
    host.write("stderr", overview(await loadCommands()));
    return 2;
  }
  return 0;
}
