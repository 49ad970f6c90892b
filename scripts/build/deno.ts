import { type Architecture, runQuietly } from "./target.ts";

const TARGETS = { amd64: "x86_64-unknown-linux-gnu", arm64: "aarch64-unknown-linux-gnu" };

export async function buildWithDeno(architecture: Architecture, output: string): Promise<void> {
  const args = ["compile", "-A", "--target", TARGETS[architecture], "--output", output, "main.ts"];
  const result = await runQuietly(Deno.execPath(), args);
  if (result.success) return console.error(result.output);
  const noRuntime = /denort/i.test(result.output)
    ? "\ndeno compile cannot download its runtime here. `deno task build:bun` needs only npm."
    : "";
  throw new Error(result.output.replace(/\nStack backtrace:.*/s, "") + noRuntime);
}
