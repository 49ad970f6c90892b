import assert from "node:assert/strict";
import { resolve } from "node:path";
import { toolPath } from "./tools.ts";

export const projectRoot = resolve(import.meta.dirname, "../..");

/** The program under test: the binary that NYL_BIN names, or else the source. */
export const nylCommand = Deno.env.get("NYL_BIN")
  ? [resolve(Deno.env.get("NYL_BIN"))]
  : [Deno.execPath(), "run", "--quiet", "-A", "--no-check", `${projectRoot}/main.ts`];

const scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "nyl-test-" }));
globalThis.addEventListener("unload", () => Deno.removeSync(scratch, { recursive: true }));

/** A new folder that is removed when the test file is done. */
export const tempDir = () => Deno.makeTempDirSync({ dir: scratch });

/** All that a test's programs see of the environment, so that nobody's own settings count. */
export const baseEnv = {
  PATH: toolPath,
  HOME: tempDir(),
  DENO_DIR: Deno.env.get("DENO_DIR") ?? `${Deno.env.get("HOME")}/.cache/deno`,
  DENO_NO_UPDATE_CHECK: "1",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.test",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.test",
};

let binDir;

/** A folder that holds the program under test as `nyl`, to put on a shell's PATH. */
export function nylOnPath() {
  if (binDir) return binDir;
  const script = `#!/bin/sh\nexec ${nylCommand.map((word) => `'${word}'`).join(" ")} "$@"\n`;
  Deno.writeTextFileSync(`${binDir = tempDir()}/nyl`, script, { mode: 0o755 });
  return binDir;
}

/** Starts nyl and returns the child process. An undefined variable is unset. */
export function spawnNyl(args, { cwd = projectRoot, env = {}, stdin, wrapper = [] } = {}) {
  const [program, ...rest] = [...wrapper, ...nylCommand, ...args];
  const child = new Deno.Command(program, {
    args: rest,
    cwd,
    clearEnv: true,
    env: Object.fromEntries(Object.entries({ ...baseEnv, ...env }).filter(([, value]) => value !== undefined)),
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  if (stdin !== undefined) new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  return child;
}

/** Runs nyl to its end. */
export async function nyl(args, options) {
  const { code, stdout, stderr } = await spawnNyl(args, options).output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

/** Asserts success, and returns standard output. */
export function succeeded({ code, stdout, stderr }) {
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Asserts status 1, nothing on standard output, no stack trace, and each text or pattern on standard error. */
export function failed({ code, stdout, stderr }, ...expected) {
  assert.equal(code, 1, `expected a failure, got:\n${stdout}${stderr}`);
  assert.equal(stdout, "");
  assert.doesNotMatch(stderr, /^\s+at .*:\d+/m);
  for (const it of expected) {
    assert.ok(typeof it === "string" ? stderr.includes(it) : it.test(stderr), `expected ${it} in:\n${stderr}`);
  }
  return stderr;
}
