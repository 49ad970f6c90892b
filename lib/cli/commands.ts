import type { Command } from "./command.ts";

/** Every command, in the order of the help. Each loads only when it is used, since start-up is what users feel. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  init: () => import("./init.ts"),
  render: () => import("./render.ts"),
  roots: () => import("./roots.ts"),
  list: () => import("./list.ts"),
  plan: () => import("./plan.ts"),
  check: () => import("./check.ts"),
  diff: () => import("./diff.ts"),
  affected: () => import("./affected.ts"),
  explain: () => import("./explain.ts"),
  export: () => import("./export.ts"),
  apply: () => import("./apply.ts"),
  vendor: () => import("./vendor.ts"),
  cmp: () => import("./cmp.ts"),
  cache: () => import("./cache.ts"),
  schema: () => import("./schema.ts"),
  completion: async () => ({ command: (await import("./completion.ts")).completionCommand(loadCommands) }),
};

/** The original Nyl's names. */
export const ALIASES: Record<string, string> = { validate: "check" };

export async function loadCommands(): Promise<Map<string, Command>> {
  const commands = new Map<string, Command>();
  for (const [name, load] of Object.entries(COMMANDS)) commands.set(name, (await load()).command);
  return commands;
}
