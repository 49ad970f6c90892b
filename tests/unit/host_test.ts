import assert from "node:assert/strict";
import { bunFor, prepareTemplateEngine } from "../../scripts/build/bun.ts";
import { baseEnv, tempDir } from "../support/nyl.ts";

async function assertContract(program, ...args) {
  const dir = tempDir();
  const child = new Deno.Command("sh", {
    args: [
      "-c",
      'printf input | timeout -s KILL 60 "$@"',
      "sh",
      program,
      ...args,
      `${import.meta.dirname}/host_contract.ts`,
      dir,
    ],
    cwd: dir,
    env: { ...baseEnv, GREETING: "hello" },
  });
  const { code, stdout, stderr } = await child.output();
  const [checked, complaint] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert.deepEqual([code, checked.split("\n").at(-2), complaint], [0, "done", ""]);
}

Deno.test("the Deno adapter keeps the host's contract", () =>
  assertContract(Deno.execPath(), "run", "-A", "--no-check"));

Deno.test("the Bun adapter keeps the host's contract", async () => {
  const bun = await bunFor();
  await prepareTemplateEngine();
  await assertContract(bun, "run");
});
