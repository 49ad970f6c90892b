// Runs the end-to-end tests against the built binary. Arguments go to `deno test`, to select files or a --filter.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { previousRelease } from "./previous_release.ts";
import { installTools } from "./tools.ts";

const root = dirname(import.meta.dirname!);

/**
 * Runs a command in a network namespace of its own, which has nothing but loopback, and returns its exit code.
 * Argo CD's controller cannot be told which address to listen on, and in here that does not matter. What the
 * command mounts goes when it ends.
 */
export function runIsolated(command: string[], env: Record<string, string> = {}): Promise<number> {
  // `ip` is in sbin on some systems, which is not on an ordinary user's PATH.
  const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const user = Deno.uid() === 0 ? [] : ["--map-root-user"];
  return run(["unshare", "--net", "--mount", ...user, "sh", "-c", script, "sh", ...command], env);
}

/** The binary that NYL_BIN names, or else a fresh build for this machine. */
export async function nylBinary(): Promise<string> {
  const given = Deno.env.get("NYL_BIN");
  if (given) return resolve(given);
  const arch = Deno.build.arch === "aarch64" ? "arm64" : "amd64";
  if (await run([Deno.execPath(), "task", "build:bun", arch]) !== 0) throw new Error("Cannot build the binary");
  return join(root, "dist", `nyl-linux-${arch}`);
}

async function run([program, ...args]: string[], env: Record<string, string> = {}): Promise<number> {
  return (await new Deno.Command(program, { args, env, cwd: root }).spawn().status).code;
}

if (import.meta.main) {
  await installTools();
  const env: Record<string, string> = { NYL_BIN: await nylBinary(), NYL_REQUIRE_TOOLS: "1" };
  const files = Deno.args.filter((arg) => existsSync(resolve(root, arg)));
  const all = files.length > 0 ? [] : ["tests/e2e"];
  const testsUpgrade = [...all, ...files].some((path) => /(e2e\/?|production_test\.ts)$/.test(path));
  if (testsUpgrade) env.NYL_PREVIOUS_BIN = await previousRelease();
  Deno.exit(await runIsolated([Deno.execPath(), "test", "-A", "--no-check", ...all, ...Deno.args], env));
}
