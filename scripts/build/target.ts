import { basename, resolve } from "node:path";

export const SYSTEMS = ["linux", "darwin"] as const;
export const ARCHITECTURES = ["amd64", "arm64"] as const;
export type System = typeof SYSTEMS[number];
/** What a binary runs on, spelt as in its name. */
export type Target = `${System}-${typeof ARCHITECTURES[number]}`;

export const thisTarget = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "amd64"}` as Target;
export const projectRoot: string = resolve(import.meta.dirname!, "../..");
export const distDir: string = resolve(projectRoot, Deno.env.get("NYL_DIST") ?? "dist");

/** Runs a program in the project's root, and returns its standard output and error. A failure throws with them. */
export async function runOrThrow(program: string, args: string[]): Promise<[stdout: string, stderr: string]> {
  const result = await new Deno.Command(program, { args, cwd: projectRoot, env: { NO_COLOR: "1" } }).output();
  const [stdout, stderr] = [result.stdout, result.stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (result.success) return [stdout, stderr];
  throw new Error(`${basename(program)} ${args[0]} failed:\n${stdout}${stderr.replace(/\nStack backtrace:.*/s, "")}`);
}
