/** A report for programs. It has every change and finding by itself, and its released fields keep their meaning. */

import { compareText } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";
import { newImages } from "./images.ts";
import { distinct } from "./names.ts";
import { findFormers, type Former } from "./pairs.ts";
import type { Change, Report } from "./report.ts";
import { hasDifferences, type Review } from "./review.ts";

export function formatJson(review: Review, { summary }: { summary: boolean }): string {
  const { reports, files, plan, tools, leftOut } = review;
  const changesOf = ({ sections }: Report): Change[] => sections.flatMap(({ changes }) => changes);
  const images = [...reports.map(changesOf), leftOut ?? []].flatMap(newImages);
  const json = {
    ...plan,
    differences: hasDifferences(review),
    clusters: reports.map((report) => reportJson(report, summary)),
    newImages: distinct(images).sort(compareText),
    leftOut: leftOut?.map(({ action, identity }) => ({ action, ...identity })),
    files,
    tools,
  };
  return `${emitJson(json, 2)}\n`;
}

function reportJson(report: Report, summary: boolean): unknown {
  const { title, profiles, warnings, notCompared } = report;
  const formers = findFormers(report);
  const sections = report.sections.map((section) => ({
    ...section,
    changes: section.changes.map((change) => changeJson(change, formers.get(change), summary)),
  }));
  return { cluster: title, profiles, warnings, notCompared, sections };
}

function changeJson(change: Change, former: Former | undefined, summary: boolean): unknown {
  const { action, identity, effect, restarts, note, lines } = change;
  return {
    action,
    ...identity,
    effect,
    restarts,
    note,
    former: former && { relation: former.relation, application: former.application, ...former.removal.identity },
    ignoredFields: action === "change" && change.ignoredFields.length > 0 ? change.ignoredFields : undefined,
    diff: summary ? undefined : lines.join("\n"),
  };
}
