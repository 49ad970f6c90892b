// The first step of action.yml. No script here imports anything from npm, so a workflow has nothing to install for it.

import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { installNyl } from "./install.ts";
import { mergeBase } from "./merge_base.ts";
import { type Event, event, logAsText, run, runStep, setOutput, variable } from "./runner.ts";

/** GitHub takes 65,536 characters. The rest is room for the lines around the plan. */
const PLAN_BYTES = 63_000;

async function plan(): Promise<boolean> {
  const strict = variable("INPUT_STRICT").toLowerCase();
  if (strict !== "true" && strict !== "false") throw new Error(`The input "strict" is true or false, not "${strict}".`);
  const comparison = await comparisonFor(event());
  const program = variable("INPUT_NYL") || await installNyl();
  const folder = await Deno.makeTempDir({ dir: variable("RUNNER_TEMP") });
  // An artifact is named after its file, and the names of one run have to differ.
  const inputs = ["INPUT_ROOT", "INPUT_COMMENT_ID", "INPUT_FLAGS"].map(variable);
  const page = `${folder}/nyl-plan-${hash("sha256", inputs.join("\n")).slice(0, 8)}.html`;
  const files = [`${folder}/plan.md`, `${folder}/plan.json`, page];

  const { status, stdout, stderr } = await run(program, [
    ...comparison ? ["plan", ...comparison, `--max-bytes=${PLAN_BYTES}`] : ["check"],
    ...comparison ? files.map((file) => `--save=${file}`) : [],
    "--output=github",
    ...strict === "true" ? ["--strict"] : [],
    ...argumentsIn(variable("INPUT_FLAGS")),
    ...variable("INPUT_ROOT") ? ["--", variable("INPUT_ROOT")] : [],
  ]);
  logAsText(stderr);
  console.log(stdout.trimEnd());
  if (comparison) setOutput("folder", folder);
  if (existsSync(page)) setOutput("page", page);
  return status === 0;
}

/** The flags that name the base, if the event has one. */
async function comparisonFor({ pull_request: pull, merge_group: queued }: Event): Promise<string[] | undefined> {
  if (pull) return [`--base=${await mergeBase(pull)}`, `--as-revision=${pull.base.ref}`];
  if (queued) return [`--base=${queued.base_sha}`, `--as-revision=${queued.base_ref.replace("refs/heads/", "")}`];
}

/** A value runs up to the next flag: `--env-file my clusters/eu.env --offline` is three arguments. */
function argumentsIn(flags: string): string[] {
  return flags.split(/\s+(?=-)/).flatMap((flag) => /^(-[\w-]+)\s+(.*)/s.exec(flag)?.slice(1) ?? (flag || []));
}

await runStep(plan);
