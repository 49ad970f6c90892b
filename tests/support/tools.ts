import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { toolsBin } from "../../scripts/tools.ts";

/** A PATH value that prefers the pinned programs. */
export const toolPath: string = [toolsBin, Deno.env.get("PATH")].join(delimiter);

const reported = new Set<string>();

/** Where a program is, if anywhere. A `kubectl` on PATH may be a wrapper that calls a server, so only ours counts. */
function findTool(name: string): string | undefined {
  const folders = name === "kubectl" ? [toolsBin] : toolPath.split(delimiter);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

export function requireTool(name: string): string {
  const path = findTool(name);
  if (!path) throw new Error(`Cannot find "${name}". Install it with: deno run -A scripts/tools.ts`);
  return path;
}

/** Options for `Deno.test` that skip a test whose programs are missing. NYL_REQUIRE_TOOLS=1 makes that a failure. */
export function needs(...names: string[]): { ignore: boolean } {
  if (Deno.env.get("NYL_REQUIRE_TOOLS") === "1") names.forEach(requireTool);
  const missing = names.filter((name) => !findTool(name));
  for (const name of missing.filter((name) => !reported.has(name))) {
    reported.add(name);
    console.warn(`Skipping the tests that need "${name}". Install it with: deno run -A scripts/tools.ts`);
  }
  return { ignore: missing.length > 0 };
}

/** Options for `Deno.test` that skip a test of what only Linux has, such as /proc or the programs of util-linux. */
export const needsLinux: { ignore: boolean } = { ignore: Deno.build.os !== "linux" };

/** A `wrapper` that stops a run at these limits. macOS has no program that enforces them. */
export function withinLimits(cpuSeconds: number, bytes: number): string[] {
  return needsLinux.ignore ? [] : ["prlimit", `--cpu=${cpuSeconds}`, `--data=${bytes}`];
}

export interface ToolOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
}

/** Runs a program and returns its stdout. A failure throws, with its stderr. */
export async function runTool(name: string, args: string[], options: ToolOptions = {}): Promise<string> {
  const child = new Deno.Command(requireTool(name), {
    args,
    cwd: options.cwd,
    env: { PATH: toolPath, ...options.env },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  // A program may exit without reading its input; its status tells the story, not the broken pipe.
  const fed = new Blob([options.stdin ?? ""]).stream().pipeTo(child.stdin).catch(() => {});
  const [{ code, stdout, stderr }] = await Promise.all([child.output(), fed]);
  const decoder = new TextDecoder();
  if (code !== 0) throw new Error(`"${name} ${args.join(" ")}" exited with ${code}:\n${decoder.decode(stderr)}`);
  return decoder.decode(stdout);
}
