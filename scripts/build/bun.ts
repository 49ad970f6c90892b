import { existsSync } from "node:fs";
import { host } from "../../lib/host/mod.ts";
import { type Architecture, projectRoot, runOrThrow, thisArchitecture } from "./target.ts";

export const BUN_VERSION = "1.5.0";
const PACKAGES = { amd64: "@oven/bun-linux-x64", arm64: "@oven/bun-linux-aarch64" };

/** The Bun executable for an architecture, from its makers' npm package. */
export async function bunFor(architecture: Architecture = thisArchitecture): Promise<string> {
  const dir = `${projectRoot}/.tools/bun-${BUN_VERSION}-${architecture}`;
  const program = `${dir}/node_modules/${PACKAGES[architecture]}/bin/bun`;
  if (existsSync(program)) return program;
  await Deno.mkdir(`${projectRoot}/.tools`, { recursive: true });
  const work = await Deno.makeTempDir({ dir: `${projectRoot}/.tools`, prefix: "bun-" });
  // Without --force, npm refuses a package for another processor.
  const args = ["install", "--force", "--no-audit", "--prefix", work, `${PACKAGES[architecture]}@${BUN_VERSION}`];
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

export async function buildWithBun(architecture: Architecture, output: string): Promise<void> {
  const bun = await bunFor();
  // Bun reads node_modules, where Deno has so far put only what this script needs.
  await runOrThrow(Deno.execPath(), ["install"]);
  await prepareTemplateEngine();
  await runOrThrow(bun, [
    "build",
    "--compile",
    // Machine code starts twice as fast as bytecode, but Bun makes it only for the processor that it runs on.
    ...architecture === thisArchitecture
      ? ["--aot", "--trim"]
      : ["--bytecode", "--format=esm", ...await crossFlags(architecture)],
    // The plugin runs in a tenant's folder, whose settings must have no effect.
    "--no-compile-autoload-dotenv",
    "--no-compile-autoload-bunfig",
    `--outfile=${output}`,
    "main.ts",
  ]);
}

async function crossFlags(architecture: Architecture): Promise<string[]> {
  const target = `bun-linux-${architecture === "amd64" ? "x64" : "arm64"}`;
  return [`--target=${target}`, `--compile-executable-path=${await bunFor(architecture)}`];
}
