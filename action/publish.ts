// The last step of action.yml: it puts what the first step saved into the job summary and the comment.

import { existsSync } from "node:fs";
import { keepComment } from "./comment.ts";
import { addToJobSummary, event, runStep, variable } from "./runner.ts";

interface SavedPlan {
  markdown: string;
  /** Whether it is worth a comment where there is none yet. */
  isNews: boolean;
}

async function publish(): Promise<boolean> {
  const pull = event().pull_request;
  const name = `${variable("INPUT_ROOT")} ${variable("INPUT_COMMENT_ID")}`.trim();
  const { markdown, isNews } = savedPlan(variable("PLAN_FOLDER"));
  const text = `${markdown}\n\n${footer(name, pull?.head.sha ?? variable("GITHUB_SHA"))}`;
  addToJobSummary(text);
  // A fork's token may not write.
  if (pull && pull.head.repo?.full_name === pull.base.repo.full_name) await keepComment(pull, name, text, isNews);
  return true;
}

/** A failure replaces the last plan too, which a reviewer would otherwise take for this commit's. */
function savedPlan(folder: string): SavedPlan {
  if (!existsSync(`${folder}/plan.json`)) {
    const repository = `${variable("GITHUB_SERVER_URL")}/${variable("GITHUB_REPOSITORY")}`;
    const log = `${repository}/actions/runs/${variable("GITHUB_RUN_ID")}`;
    return { markdown: `**\`nyl plan\` failed, so nothing was compared.** See [the log](${log}).`, isNews: true };
  }
  const { verdict, differences } = JSON.parse(Deno.readTextFileSync(`${folder}/plan.json`));
  const markdown = Deno.readTextFileSync(`${folder}/plan.md`).trimEnd();
  return { markdown, isNews: differences || verdict === "blocked" };
}

function footer(name: string, commit: string): string {
  const nameAsHtml = name.replace(/[^\w /.]/gu, (it) => `&#${it.codePointAt(0)};`);
  const link = variable("PAGE_URL") && `[Open the whole plan as a page](${variable("PAGE_URL")})\n\n`;
  return `${link}<sub>nyl plan${name && ` on <code>${nameAsHtml}</code>`} at ${commit}</sub>`;
}

await runStep(publish);
