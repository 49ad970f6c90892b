import { existsSync } from "node:fs";
import { host } from "../../lib/host/mod.ts";
import { removeSignature } from "./mach_o.ts";
import { projectRoot, runOrThrow, type Target, thisTarget } from "./target.ts";

export const BUN_VERSION = "1.5.0";
const PACKAGES: Record<Target, string> = {
  "linux-amd64": "@oven/bun-linux-x64",
  "linux-arm64": "@oven/bun-linux-aarch64",
  "darwin-amd64": "@oven/bun-darwin-x64",
  "darwin-arm64": "@oven/bun-darwin-aarch64",
};

/** The Bun executable for a target, from its makers' npm package. */
export async function bunFor(target: Target = thisTarget): Promise<string> {
  const dir = `${projectRoot}/.tools/bun-${BUN_VERSION}-${target}`;
  const program = `${dir}/node_modules/${PACKAGES[target]}/bin/bun`;
  if (existsSync(program)) return program;
  await Deno.mkdir(`${projectRoot}/.tools`, { recursive: true });
  const work = await Deno.makeTempDir({ dir: `${projectRoot}/.tools`, prefix: "bun-" });
  // Without --force, npm refuses a package for another system or processor.
  const args = ["install", "--force", "--no-audit", "--prefix", work, `${PACKAGES[target]}@${BUN_VERSION}`];
  await runOrThrow("npm", args);
  await Deno.rename(work, dir).catch(() => Deno.remove(work, { recursive: true }));
  return program;
}

/** Writes the file that the Bun adapter embeds, so that the engine is metered and compiled once, in the build. */
export async function prepareTemplateEngine(): Promise<void> {
  const draft = await Deno.makeTempFile({ dir: `${projectRoot}/.tools` });
  await Deno.writeFile(draft, host.templateEngine());
  await Deno.rename(draft, `${projectRoot}/.tools/template_engine.wasm`);
}

export async function buildWithBun(target: Target, output: string): Promise<void> {
  const bun = await bunFor();
  // Bun reads node_modules, where Deno has so far put only what this script needs.
  await runOrThrow(Deno.execPath(), ["install"]);
  await prepareTemplateEngine();
  await runOrThrow(bun, [
    "build",
    "--compile",
    ...await codeFlags(target),
    // The plugin runs in a tenant's folder, whose settings must have no effect.
    "--no-compile-autoload-dotenv",
    "--no-compile-autoload-bunfig",
    `--outfile=${output}`,
    "main.ts",
  ]);
  // Bun signs its output for Apple silicon. For Intel it leaves its runtime's signature, which no longer fits the
  // content. macOS may kill such a program, whereas on Intel it runs one that has no signature.
  if (target === "darwin-amd64") removeSignature(output);
}

/**
 * Machine code starts twice as fast as bytecode, but Bun makes it only for the machine that it runs on. That compiler
 * is experimental, so it is used on Linux alone, where every test runs on its output.
 */
async function codeFlags(target: Target): Promise<string[]> {
  if (target === thisTarget && target.startsWith("linux")) return ["--aot", "--trim"];
  const runtime = [
    `--target=bun-${target.replace("amd64", "x64")}`,
    `--compile-executable-path=${await bunFor(target)}`,
  ];
  return ["--bytecode", "--format=esm", ...runtime];
}
