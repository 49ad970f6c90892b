/** The sentences that open and close a report: the verdict, the counts, and what the counts leave out. */

import { compareText } from "../base/data.ts";
import { plural } from "../base/text.ts";
import { identityKey } from "../manifest/identity.ts";
import { groupFindings } from "./finding_groups.ts";
import { distinct, listAll, type Lister } from "./names.ts";
import type { Change, Report } from "./report.ts";
import { filesWith, type Plan, type Review, type Tool } from "./review.ts";

export function verdictOf({ verdict }: Plan): string {
  return verdict === "blocked" ? "The plan is blocked." : "The plan passes.";
}

/** The verdict and the totals. It never reads as an all-clear while a changed file is not compared. */
export function headline(review: Review): string {
  return review.plan ? `${verdictOf(review.plan)} ${totals(review)}` : totals(review);
}

/** The objects that differ in all environments together. */
export function totals(review: Review): string {
  const { reports, leftOut = [] } = review;
  const notCompared = filesWith(review, "not compared").length;
  const caveat = `${plural(notCompared, "changed file")} not compared.`;
  if (reports.some(isReached)) return notCompared > 0 ? `${counts(reports)} ${caveat}` : counts(reports);
  if (notCompared > 0) return caveat;
  // What blocks a plan may be that an Application does not render, and its objects were then not compared.
  if (review.plan?.verdict === "blocked") return "No object was found to differ.";
  if (leftOut.length > 0) return "No differences in the kinds that are shown.";
  return reports.some((report) => report.notCompared?.length)
    ? "No differences in what was compared."
    : "No differences.";
}

export function isReached({ sections }: Report): boolean {
  return sections.length > 0;
}

function counts(reports: readonly Report[]): string {
  const changes = reports.flatMap(distinctChanges);
  const count = (action: Change["action"]): number => changes.filter((change) => change.action === action).length;
  const objects = `${count("add")} to add, ${count("change")} to change, ${count("remove")} to remove.`;
  const unknown = reports.flatMap(({ sections }) => sections).filter(({ status }) =>
    status === "changed, not previewed"
  );
  const applications = distinct(unknown.map(({ title }) => title)).length;
  if (applications === 0) return objects;
  // Three zeros would read as an all-clear.
  const caveat = `${plural(applications, "change")} not previewed.`;
  return changes.length > 0 ? `${objects} ${caveat}` : caveat;
}

/** An object that changes in one way for each profile is still one object. */
function distinctChanges({ sections }: Report): Change[] {
  const changes = new Map<unknown, Change>();
  for (const { title, profiles, changes: own } of sections) {
    for (const change of own) {
      changes.set(profiles ? `${title} ${change.action} ${identityKey(change.identity)}` : change, change);
    }
  }
  return [...changes.values()];
}

/** `Reaches 2 of 24 environments: eu, us.` Undefined where there is only one, or none is reached. */
export function describeEnvironments({ reports }: Review, list: Lister): string | undefined {
  const reached = reports.filter(isReached).flatMap(({ title }) => title ?? []);
  if (reports.length < 2 || reached.length === 0) return undefined;
  return `Reaches ${reached.length} of ${reports.length} environments: ${list(reached)}.`;
}

/** What is only counted, a sentence each. `mark` is applied to all that is not nyl's own words. */
export function footnotes(review: Review, mark: (text: string) => string = (text) => text): string[] {
  const { plan, tools = [], leftOut = [] } = review;
  const baseErrors = groupFindings(plan?.baseErrors ?? []).length;
  const sentences: string[] = [];
  if (baseErrors > 0) sentences.push(`Not blocking: ${plural(baseErrors, "error")} that the base has too.`);
  if (plan?.waived) sentences.push(`Waived: ${plural(plan.waived, "finding")}.`);
  if (leftOut.length > 0) sentences.push(`Left out by kind: ${countKinds(leftOut, mark)}.`);
  if (review.files?.length) sentences.push(`Changed files: ${countFiles(review)}.`);
  if (tools.length > 0) sentences.push(`Rendered with ${listAll(tools.map((tool) => describeTool(tool, mark)))}.`);
  return sentences;
}

function countKinds(changes: Change[], mark: (text: string) => string): string {
  const kinds = [...Map.groupBy(changes, ({ identity }) => identity.kind)].sort(([a], [b]) => compareText(a, b));
  return listAll(kinds.map(([kind, { length }]) => `${length} ${mark(kind)}`));
}

function countFiles(review: Review): string {
  const statuses = (["compared", "not compared", "not deployed"] as const)
    .map((status) => ({ status, count: filesWith(review, status).length }));
  return listAll(statuses.filter(({ count }) => count > 0).map(({ status, count }) => `${count} ${status}`));
}

function describeTool({ name, version, baseVersion }: Tool, mark: (text: string) => string): string {
  const head = `${name} ${mark(version)}`;
  return baseVersion === undefined ? head : `${head} (the base with ${mark(baseVersion)})`;
}
