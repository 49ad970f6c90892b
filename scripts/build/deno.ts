import { type Architecture, runOrThrow } from "./target.ts";

const TARGETS = { amd64: "x86_64-unknown-linux-gnu", arm64: "aarch64-unknown-linux-gnu" };
const NO_RUNTIME = "deno compile cannot download its runtime here. `deno task build:bun` needs only npm.";

export async function buildWithDeno(architecture: Architecture, output: string): Promise<void> {
  // Otherwise all of node_modules would be embedded, the tests' libraries too.
  const onlyUsed = ["--node-modules-dir=none", "--exclude-unused-npm"];
  const args = ["compile", "-A", ...onlyUsed, "--target", TARGETS[architecture], "--output", output, "main.ts"];
  const [, embedded] = await runOrThrow(Deno.execPath(), args).catch(({ message }: Error) => {
    throw new Error(/denort/i.test(message) ? `${message}\n${NO_RUNTIME}` : message);
  });
  console.error(embedded);
}
