// Builds nyl for this machine and copies it into a folder: ~/.local/bin, or the one given.

import { resolve } from "node:path";
import { build } from "./build/build.ts";
import { thisTarget } from "./build/target.ts";

// A task runs in the project's root, whereas the user wrote the path where they stand.
const dir = resolve(Deno.env.get("INIT_CWD") ?? ".", Deno.args[0] ?? `${Deno.env.get("HOME")}/.local/bin`);
const binary = await build("bun", thisTarget);
await Deno.mkdir(dir, { recursive: true });
await Deno.copyFile(binary, `${dir}/.nyl.new`);
await Deno.rename(`${dir}/.nyl.new`, `${dir}/nyl`);
console.error(`Installed ${dir}/nyl`);
