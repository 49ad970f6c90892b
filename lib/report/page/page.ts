/**
 * A report as one HTML file that needs no network. The review goes in as JSON, and the script makes elements only for
 * what is in view, so that thousands of changes open at once. It sets users' text as text, and never as HTML.
 */

import { host } from "../../host/mod.ts";
import { type Entry, notesOf, type Site, sitesOf } from "../entries.ts";
import { EFFECT_WORDS, isRoutine, labelsOf, remarksOf, signOf, summaryOf } from "../entry_wording.ts";
import { distinct, listAll } from "../names.ts";
import { acrossEnvironments, pointLines, topicsOf } from "../overview.ts";
import type { Change, Report } from "../report.ts";
import { filesWith, type Review } from "../review.ts";
import { describeEnvironments, footnotes, headline } from "../totals.ts";
import type { PageApplication, PageChange, PageData, PageTopic } from "./data.ts";
import { rowsOf } from "./rows.ts";
import body from "./body.html" with { type: "text" };
import script from "./script.js" with { type: "text" };
import styles from "./styles.css" with { type: "text" };

export function formatPage(review: Review, { summary }: { summary: boolean }): string {
  const data = pageData(review, summary);
  // Without a `<`, no text can end the element that holds the JSON.
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  const policy = `default-src 'none'; script-src ${sourceHash(script)}; style-src ${sourceHash(styles)}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>nyl: ${data.headline}</title>
<style>${styles}</style>
<noscript>${data.headline} The rest of this page needs JavaScript.</noscript>
${body}
<script type="application/json" id="data">${json}</script>
<script type="module">${script}</script>
</html>
`;
}

/** How a content security policy allows one inline script or style sheet, and no other. */
function sourceHash(text: string): string {
  return `'sha256-${Uint8Array.fromHex(host.sha256(text)).toBase64()}'`;
}

function pageData(review: Review, namesOnly: boolean): PageData {
  const sites = sitesOf(review.reports);
  const environments = describeEnvironments(review, listAll);
  return {
    tone: toneOf(review),
    headline: headline(review),
    footnotes: [...environments ? [environments] : [], ...footnotes(review)],
    topics: pageTopics(review, sites),
    applications: sites.map((site) => pageApplication(site, namesOnly)),
  };
}

function toneOf(review: Review): PageData["tone"] {
  if (review.plan?.verdict === "blocked" || filesWith(review, "not compared").length > 0) return "bad";
  return review.plan ? "good" : "neutral";
}

function pageTopics(review: Review, sites: Site[]): PageTopic[] {
  const topics = topicsOf(review, sites, listAll).map(({ title, isGrave, points }) => ({
    title,
    isGrave,
    count: points.reduce((sum, point) => sum + (point.type === "list" ? point.names.length : 1), 0),
    points: points.map(pointLines),
  }));
  const sentences = (textsOf: (report: Report) => string[] | undefined): Pick<PageTopic, "count" | "points"> => {
    const texts = acrossEnvironments(review.reports, textsOf);
    return { count: texts.length, points: texts.map((text) => [text]) };
  };
  return [
    ...topics.filter(({ isGrave }) => isGrave),
    { title: "Warnings", isGrave: true, ...sentences(({ warnings }) => warnings) },
    ...topics.filter(({ isGrave }) => !isGrave),
    { title: "Not compared", isGrave: false, ...sentences(({ notCompared }) => notCompared) },
  ].filter(({ count }) => count > 0);
}

function linkTo(...names: string[]): string {
  return names.filter((name) => name !== "").map((name) => encodeURIComponent(name.toWellFormed())).join("/");
}

function pageApplication({ environment, section, entries }: Site, namesOnly: boolean): PageApplication {
  const { title, status, profiles } = section;
  const link = linkTo(environment ?? "", title);
  return {
    name: title,
    link,
    environment: environment === undefined ? undefined : { name: environment, link: linkTo(environment) },
    status: profiles ? `${status} in ${listAll(profiles)}` : status,
    notes: notesOf(section),
    changes: entries.toSorted((a, b) => rankOf(a) - rankOf(b)).map((entry) => pageChange(entry, link, namesOnly)),
  };
}

/** What is removed comes first, and what is routine last. */
function rankOf(entry: Entry): number {
  if (entry.change.action === "remove") return 0;
  return isRoutine(entry) ? 2 : 1;
}

function pageChange(entry: Entry, applicationLink: string, namesOnly: boolean): PageChange {
  const { kind, namespace, name } = entry.change.identity;
  const summary = summaryOf(entry);
  return {
    name: namespace === "" ? name : `${namespace}/${name}`,
    link: `${applicationLink}/${linkTo(kind, namespace, name)}`,
    kind,
    sign: signOf(entry),
    effects: effectsOf(entry),
    labels: [...labelsOf(entry), ...summary ? [summary] : []],
    remarks: namesOnly ? [] : remarksOf(entry),
    rows: namesOnly ? [] : rowsOf(entry.diff),
  };
}

const ACTION_WORDS: Record<Change["action"], string> = { add: "added", change: "changed", remove: "removed" };

/** A diff knows no effects, so there the filter goes by what happens in Git. */
function effectOf({ effect, action }: Change): string {
  return effect ? EFFECT_WORDS[effect] : ACTION_WORDS[action];
}

function effectsOf({ change, former }: Entry): string[] {
  const effects = [effectOf(change)];
  if (former) effects.push(effectOf(former.removal));
  if (change.restarts) effects.push("restarts");
  return distinct(effects);
}
