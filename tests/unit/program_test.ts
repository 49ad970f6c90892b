import assert from "node:assert/strict";
import { runProgram, TimedOut } from "../../lib/base/program.ts";

Deno.test("a program that runs past its time is a fault that names the limit", {
  sanitizeOps: false,
  sanitizeResources: false,
}, async () => {
  const run = { program: "sh", args: ["-c", "sleep 600 & wait"], env: Deno.env.toObject(), leadsGroup: true };
  await assert.rejects(
    runProgram({ ...run, timeoutSeconds: 0.05 }),
    (error) => error instanceof TimedOut && error.faults[0].message === "sh gave no answer within 0.05 s",
  );
});
