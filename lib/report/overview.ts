/** What a report says of a whole run, apart from its diffs. Text, Markdown and HTML share these words. */

import { plural } from "../base/text.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { describeFindings, groupFindings } from "./finding_groups.ts";
import { sitesOf } from "./groups.ts";
import { type Change, type Report, totals } from "./report.ts";
import { filesWith, hasDifferences, type Plan, type Review, type Tool } from "./review.ts";

/** A heading and the lines under it. */
export interface Topic {
  title: string;
  lines: string[];
}

/** The totals, which never read as an all-clear while a changed file is not compared. */
export function headline(review: Review, reports: readonly Report[] = review.reports): string {
  const notCompared = filesWith(review, "not compared").length;
  if (notCompared === 0) return totals(reports);
  const caveat = `${plural(notCompared, "changed file")} not compared.`;
  return hasDifferences({ reports: [...reports] }) ? `${totals(reports)} ${caveat}` : caveat;
}

export function verdictOf({ verdict }: Plan): string {
  return verdict === "blocked" ? "The plan is blocked." : "The plan passes.";
}

/** What stands before the diffs. */
export function openingTopics(review: Review): Topic[] {
  const notCompared = filesWith(review, "not compared").flatMap(({ path, readers }) =>
    readers.map(({ name, reason, remedy }) => `${path}: ${name} may read it, and ${reason}. ${remedy}`)
  );
  const objects = (test: (change: Change) => boolean | undefined): string[] =>
    sitesOf(review.reports).flatMap(({ section }) =>
      section.changes.filter(test).map(({ identity }) => `${formatIdentity(identity)}, of ${section.title}`)
    );
  return [
    { title: "Blocking", lines: groupFindings(review.plan?.blockers ?? []).flatMap(describeFindings) },
    { title: "Changed, not compared", lines: notCompared },
    { title: "Deleted", lines: objects(({ effect }) => effect === "delete") },
    { title: "Replaced", lines: objects(({ effect }) => effect === "replace") },
    { title: "Restarts", lines: objects(({ restarts }) => restarts) },
    { title: "Remarks", lines: groupFindings(review.plan?.remarks ?? []).flatMap(describeFindings) },
  ].filter(({ lines }) => lines.length > 0);
}

/** What stands after the diffs, a sentence each. */
export function closingSentences(review: Review): string[] {
  const { plan, tools = [] } = review;
  const sentences: string[] = [];
  const unread = filesWith(review, "not deployed").filter(({ content }) => content !== "other");
  if (unread.length > 0) sentences.push(`Nothing deploys ${unread.map(({ path }) => path).join(", ")}.`);
  if (plan?.baseErrors.length) {
    sentences.push(`Not counted: ${plural(plan.baseErrors.length, "error")} that the base has too.`);
  }
  if (plan?.waived) sentences.push(`nyl.toml waives ${plural(plan.waived, "finding")}.`);
  if (tools.length > 0) sentences.push(`Rendered with ${tools.map(describeTool).join(", ")}.`);
  return sentences;
}

function describeTool({ name, version, baseVersion }: Tool): string {
  return baseVersion === undefined ? `${name} ${version}` : `${name} ${version} (the base with ${baseVersion})`;
}
