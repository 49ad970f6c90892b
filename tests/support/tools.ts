import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { toolsBin } from "../../scripts/tools.ts";

/** A PATH value that prefers the pinned programs. */
export const toolPath: string = [toolsBin, Deno.env.get("PATH")].join(delimiter);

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

/** Options for `Deno.test`. */
export interface Skip {
  ignore: boolean;
}

const reported = new Set<string>();

/** Says why tests are skipped: to scripts/test.ts, which names a file for it, or else on standard error. */
function reportMissing(what: string): void {
  if (reported.has(what)) return;
  reported.add(what);
  const file = Deno.env.get("NYL_TEST_MISSING_FILE");
  if (file) Deno.writeTextFileSync(file, `${what}\n`, { append: true });
  else console.warn(`Skipping the tests that need ${what}.`);
}

/** Skips a test that does not apply to this run, and says so. `what` completes "the tests that need ...". */
export function onlyWith(what: string, isPresent: boolean): Skip {
  if (!isPresent) reportMissing(what);
  return { ignore: !isPresent };
}

/** As `onlyWith`, for what a machine that runs every test has to offer. NYL_REQUIRE_TOOLS=1 makes its lack a failure. */
export function needsFromMachine(what: string, isPresent: boolean): Skip {
  if (!isPresent && Deno.env.get("NYL_REQUIRE_TOOLS") === "1") {
    throw new Error(`These tests need ${what}, and NYL_REQUIRE_TOOLS=1 does not let them be skipped`);
  }
  return onlyWith(what, isPresent);
}

/** Skips a test that any of these would skip. */
export function needsAll(...skips: Skip[]): Skip {
  return { ignore: skips.some(({ ignore }) => ignore) };
}

/** Skips a test whose programs are missing. */
export function needs(...names: string[]): Skip {
  return needsAll(...names.map((name) => needsFromMachine(name, findTool(name) !== undefined)));
}

/** Skips a test of what only Linux has, such as /proc or the programs of util-linux. */
export const needsLinux: Skip = onlyWith("Linux", Deno.build.os === "linux");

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

export const needsTwoCores = needsFromMachine("a second core", navigator.hardwareConcurrency >= 2);
