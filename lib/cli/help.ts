import { type Command, type Flags, GLOBAL_FLAGS } from "./command.ts";

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join("");
}

function flagRows(flags: Flags): [string, string][] {
  return Object.entries(flags).map(([name, { short, value, choices, help, repeatable }]) => [
    `${short ? `-${short}, ` : "    "}--${name} ${value ?? choices?.join("|") ?? ""}`.trimEnd(),
    repeatable ? `${help} (repeatable)` : help,
  ]);
}

export function commandHelp(name: string, { summary, operands, description, flags, examples }: Command): string {
  return [
    `${summary}.\n`,
    `Usage: ${["nyl", name, operands, "[flags]"].filter((word) => word).join(" ")}\n`,
    ...description ? [`${description}\n`] : [],
    `Flags:\n${columns(flagRows({ ...flags, ...GLOBAL_FLAGS }))}`,
    `Examples:\n${examples.map((example) => `  ${example}\n`).join("")}`,
  ].join("\n");
}

export function overview(commands: Map<string, Command>): string {
  return [
    "nyl turns a Git monorepo into Argo CD Applications and Kubernetes manifests.\n",
    "Usage: nyl COMMAND [flags]\n",
    `Commands:\n${columns([...commands].map(([name, { summary }]) => [name, summary]))}`,
    `Flags:\n${columns(flagRows({ ...GLOBAL_FLAGS, version: { help: "Show the version" } }))}`,
    "Examples:\n  nyl render bootstrap/apps.yaml\n  nyl render --help\n",
  ].join("\n");
}
