// The script of action.yml. It imports nothing from npm, so a workflow has nothing to install for it.

import { keepComment } from "./comment.ts";
import { installNyl } from "./install.ts";
import { mergeBase } from "./merge_base.ts";
import {
  addToJobSummary,
  annotate,
  type Finished,
  logAsText,
  type PullRequest,
  pullRequest,
  run,
  variable,
} from "./runner.ts";

/** GitHub takes 65,536 characters. The rest is room for the lines around the diff. */
const DIFF_BYTES = 63_000;
const DIFF_STATUS = { same: 0, different: 1 };

/** Whether the job passes. */
async function preview(): Promise<boolean> {
  const [root, strict] = [variable("INPUT_ROOT"), variable("INPUT_STRICT").toLowerCase()];
  if (!root) throw new Error('The input "root" is missing. Name the file or folder where the fleet starts.');
  if (strict !== "true" && strict !== "false") throw new Error(`The input "strict" is true or false, not "${strict}".`);
  const pull = pullRequest();
  const comparison = pull ? [`--base=${await mergeBase(pull)}`, `--as-revision=${pull.base.ref}`] : [];
  const program = variable("INPUT_NYL") || await installNyl();

  async function nyl(...args: string[]): Promise<Finished> {
    const result = await run(program, [...args, ...comparison, ...argumentsIn(variable("INPUT_FLAGS")), "--", root]);
    logAsText(result.stderr);
    return result;
  }

  const check = await nyl("check", "--output=github", ...strict === "true" ? ["--strict"] : []);
  console.log(check.stdout.trimEnd());
  if (!pull) return check.status === 0;

  const diff = await nyl("diff", "--output=markdown", `--max-bytes=${DIFF_BYTES}`, "--exit-code");
  const name = `${root} ${variable("INPUT_COMMENT_ID")}`.trim();
  const markdown = report(name, pull, check, diff);
  addToJobSummary(markdown);
  const isFork = pull.head.repo?.full_name !== pull.base.repo.full_name;
  const isNews = check.status !== 0 || diff.status !== DIFF_STATUS.same;
  if (!isFork) await keepComment(pull, name, markdown, isNews);
  return check.status === 0 && wasCompared(diff);
}

/** A value runs up to the next flag: `--env-file my clusters/eu.env --offline` is three arguments. */
function argumentsIn(flags: string): string[] {
  return flags.split(/\s+(?=-)/).flatMap((flag) => /^(-[\w-]+)\s+(.*)/s.exec(flag)?.slice(1) ?? (flag || []));
}

function wasCompared({ status, stdout }: Finished): boolean {
  return Object.values(DIFF_STATUS).includes(status) && stdout !== "";
}

/** A failure replaces the last diff too, which a reviewer would otherwise take for this commit's. */
function report(name: string, pull: PullRequest, check: Finished, diff: Finished): string {
  const log = `${variable("GITHUB_SERVER_URL")}/${pull.base.repo.full_name}/actions/runs/${variable("GITHUB_RUN_ID")}`;
  const nameHtml = name.replace(/[^\w /.]/gu, (it) => `&#${it.codePointAt(0)};`);
  return [
    ...check.status === 0 ? [] : [`**\`nyl check\` failed.** [The log](${log}) has its findings.`],
    wasCompared(diff)
      ? diff.stdout.trimEnd()
      : `**\`nyl diff\` failed, so nothing was compared.** See [the log](${log}).`,
    `<sub>nyl on <code>${nameHtml}</code> at ${pull.head.sha}</sub>`,
  ].join("\n\n");
}

try {
  Deno.exitCode = await preview() ? 0 : 1;
} catch (error) {
  annotate("error", error instanceof Error ? error.message : String(error));
  Deno.exitCode = 1;
}
