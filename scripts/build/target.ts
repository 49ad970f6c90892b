import { resolve } from "node:path";

export const ARCHITECTURES = ["amd64", "arm64"] as const;
export type Architecture = typeof ARCHITECTURES[number];

export const thisArchitecture: Architecture = Deno.build.arch === "aarch64" ? "arm64" : "amd64";
export const projectRoot: string = resolve(import.meta.dirname!, "../..");
export const distDir: string = resolve(projectRoot, Deno.env.get("NYL_DIST") ?? "dist");

/** Runs a program in the project's root, and returns all that it printed. */
export async function runQuietly(program: string, args: string[]): Promise<{ success: boolean; output: string }> {
  const { success, stdout, stderr } = await new Deno.Command(program, {
    args,
    cwd: projectRoot,
    env: { NO_COLOR: "1" },
  })
    .output();
  return { success, output: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
}
