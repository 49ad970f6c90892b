// Runs the unit and black-box tests, and ends with a line that says how many were skipped and why.
// Arguments go to `deno test`, to select files or a --filter.

import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { installTools, toolsBin } from "./tools.ts";

const root = dirname(import.meta.dirname!);

function hasMicromamba(): boolean {
  return (Deno.env.get("PATH") ?? "").split(delimiter).some((folder) => existsSync(join(folder, "micromamba")));
}

/** A failure, as with no network, does not stop the run: the tests that need a missing program are skipped, or fail. */
async function installWherePossible(): Promise<void> {
  if (hasMicromamba()) {
    await installTools().catch((error: Error) => console.error(error.message));
  } else if (!existsSync(toolsBin)) {
    console.error("With micromamba on PATH, this command would install helm and the other programs that tests run.");
  }
}

/** Such as "Skipped 3 of 603 tests, which need jsonnet or zsh." `junit` is the report of `deno test`. */
function describeSkips(junit: string, missing: string[]): string {
  // The report also lists the tests that a --filter leaves out, but gives those no time.
  const selected = junit.split("<testcase ").slice(1).filter((entry) => /^[^>]* time="/.test(entry));
  const skipped = selected.filter((entry) => entry.includes("<skipped")).length;
  const count = `Skipped ${skipped} of ${selected.length} tests`;
  if (skipped === 0 || missing.length === 0) return `${count}.`;
  return `${count}, which need ${new Intl.ListFormat("en", { type: "disjunction" }).format(missing)}.`;
}

async function runTests(scratch: string): Promise<number> {
  const junitFile = join(scratch, "junit.xml");
  // Each test file adds a line for what it finds missing; see tests/support/tools.ts.
  const missingFile = join(scratch, "missing.txt");
  await Deno.writeTextFile(missingFile, "");

  const namesFiles = Deno.args.some((arg) => arg.includes("/") && existsSync(resolve(root, arg)));
  const folders = namesFiles ? [] : ["tests/unit", "tests/cli"];
  const { code } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "-A", "--no-check", "--parallel", `--junit-path=${junitFile}`, ...folders, ...Deno.args],
    env: { NYL_TEST_MISSING_FILE: missingFile },
    cwd: root,
  }).spawn().status;

  // A run that could not start leaves no report.
  if (!existsSync(junitFile)) return code;
  const missing = new Set((await Deno.readTextFile(missingFile)).split("\n").filter((line) => line !== ""));
  console.log(describeSkips(await Deno.readTextFile(junitFile), [...missing].sort()));
  return code;
}

await installWherePossible();
const scratch = await Deno.makeTempDir({ prefix: "nyl-test-" });
try {
  Deno.exitCode = await runTests(scratch);
} finally {
  await Deno.remove(scratch, { recursive: true });
}
