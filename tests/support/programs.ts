// Stand-ins for the programs that nyl runs.

import { tempDir } from "./nyl.ts";
import { requireTool, toolPath } from "./tools.ts";

/** A folder for PATH that holds a shell script under the name `program`. */
export function scriptNamed(program, body) {
  const dir = tempDir();
  Deno.writeTextFileSync(`${dir}/${program}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return dir;
}

/** An environment in which these lines of shell run before each call of a program. It may build on another such one. */
export const beforeEachCall = (program, script, { PATH = toolPath } = {}) => ({
  PATH: `${scriptNamed(program, `${script}\nexec ${requireTool(program)} "$@"`)}:${PATH}`,
});

/** An environment in which `helm` is this program. */
export function withHelm(program) {
  const bin = tempDir();
  Deno.symlinkSync(requireTool(program), `${bin}/helm`);
  return { PATH: `${bin}:${toolPath}` };
}
