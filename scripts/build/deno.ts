import { runOrThrow, type Target } from "./target.ts";

const TRIPLES: Record<Target, string> = {
  "linux-amd64": "x86_64-unknown-linux-gnu",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "darwin-amd64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
};
const NO_RUNTIME = "deno compile cannot download its runtime here. `deno task build:bun` needs only npm.";

export async function buildWithDeno(target: Target, output: string): Promise<void> {
  // Otherwise all of node_modules would be embedded, the tests' libraries too.
  const onlyUsed = ["--node-modules-dir=none", "--exclude-unused-npm"];
  const args = ["compile", "-A", ...onlyUsed, "--target", TRIPLES[target], "--output", output, "main.ts"];
  const [, embedded] = await runOrThrow(Deno.execPath(), args).catch(({ message }: Error) => {
    throw new Error(/denort/i.test(message) ? `${message}\n${NO_RUNTIME}` : message);
  });
  console.error(embedded);
}
