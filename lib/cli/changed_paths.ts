import { relative, resolve } from "node:path";
import { decodeOutput, ESCAPES } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { tryResolve } from "../repository/paths.ts";
import { UsageError } from "./command.ts";

/** The repository paths that some operands stand for, whether typed or taken from `git diff --name-only`. */
export function changedPaths(operands: readonly string[], cwd: string, root: string): string[] {
  const lines = operands.flatMap((operand) => operand.split(/\r?\n|\r$/)).filter((line) => line !== "");
  return lines.map(unquote).flatMap((path) => {
    const onDisk = resolve(cwd, path);
    const fromHere = tryResolve(".", relative(root, onDisk));
    if (fromHere === undefined) throw new UsageError(`"${path}" is outside the repository ${root}`);
    // Git prints paths from the repository's root, in whichever folder it runs.
    const fromRoot = path.startsWith("/") || host.lstat(onDisk) ? undefined : tryResolve(".", path);
    return [...new Set([fromHere, fromRoot ?? fromHere])];
  });
}

/** Git quotes a path with unusual characters as C does: `"apps/caf\303\251"` is `apps/café`. */
function unquote(path: string): string {
  if (!path.startsWith('"')) return path;
  if (!/^"([^"\\]|\\.)*"$/.test(path)) {
    throw new UsageError(`${path} is only a part of a path that Git quoted; put the whole list in double quotes`);
  }
  return path.slice(1, -1).replace(/(?:\\[0-7]{3})+|\\(.)/g, (octal, letter?: string) => {
    if (letter !== undefined) return ESCAPES[letter] ?? letter;
    return decodeOutput(Uint8Array.from(octal.split("\\").slice(1), (digits) => parseInt(digits, 8)));
  });
}
