import { formatIdentity } from "../manifest/identity.ts";
import { imageChanges } from "./edits.ts";
import { type Group, type Item, notesOf, routineOf, type Site } from "./groups.ts";
import { listSome, span } from "./markup.ts";
import type { Report, Section } from "./report.ts";
import { acrossClusters, clip, rosterOf } from "./wording.ts";

export const TABLE_HEAD = "| | What | Applications |\n|---|---|---|";

/** More rows than this of ordinary additions and changes would push the table off the screen. */
const ORDINARY_ROWS = 15;

const few = listSome(3);
const sentence = (text: string): string => span(clip(text, 300));

function row(label: string, what: string, sites: Site[] = [], list = few): string {
  const roster = sites.length > 0 ? rosterOf(sites, few) : undefined;
  return `| ${label} | ${what} | ${roster ? list(roster.names) + roster.where : ""} |`;
}

/** The rows of the table that opens a comment, with what a reviewer can least afford to miss first. */
export function summaryRows(reports: readonly Report[], sites: Site[], groups: Group[]): string[] {
  const byNotes = (status: Section["status"], label: string): string[] => {
    const relevant = sites.filter(({ section }) => section.status === status && notesOf(section).length > 0);
    const said = ({ section }: Site): string => section.reason ?? section.notes.join(" ");
    return [...Map.groupBy(relevant, said)].map(([text, same]) => row(label, sentence(text), same, listSome(20)));
  };
  const removedObjects = groups.filter(({ status }) => status === "changed").flatMap(({ sites, items }) => {
    const removed = items.filter(({ changes }) => changes[0].change.action === "remove");
    return removed.length > 0 ? [row("**Removed**", listSome(20)(objectsOf(removed)), sites)] : [];
  });
  const ordinary = groups.filter(({ status }) => status === "added" || status === "changed").flatMap(ordinaryRow);
  const hidden = ordinary.length > ORDINARY_ROWS + 1 ? ordinary.length - ORDINARY_ROWS : 0;
  const [notCompared, ...alsoNotCompared] = acrossClusters(reports, (report) => report.notCompared);
  const more = alsoNotCompared.length > 0 ? ` and ${alsoNotCompared.length} more` : "";
  return [
    ...acrossClusters(reports, ({ warnings }) => warnings).map((warning) => row("**Warning**", sentence(warning))),
    ...byNotes("removed", "**Removed**"),
    ...byNotes("renamed", "**Renamed**"),
    ...removedObjects,
    ...byNotes("changed, not previewed", "**Changed, not previewed**"),
    ...imageRows(sites),
    ...notCompared === undefined ? [] : [row("Not compared", sentence(notCompared) + more)],
    ...ordinary.slice(0, ordinary.length - hidden),
    ...hidden > 0 ? [row("", `${hidden} more kinds of change`)] : [],
  ];
}

function objectsOf(items: Item[]): string[] {
  return [...new Set(items.flatMap(({ changes }) => changes.map(({ change }) => formatIdentity(change.identity))))];
}

function imageRows(sites: Site[]): string[] {
  const all = sites.flatMap((site) =>
    site.section.changes.flatMap(({ edits }) => edits.flatMap(imageChanges)).map(({ before, after }) => {
      const [from, to] = [before, after].map((image) => image === undefined ? "none" : sentence(image));
      return { what: `${from} → ${to}`, site };
    })
  );
  return [...Map.groupBy(all, ({ what }) => what)].map(([what, same]) => row("Image", what, same.map((it) => it.site)));
}

/** Names the objects that are added, and the fields that change. Removals have a row of their own. */
function ordinaryRow({ status, sites, notes, items }: Group): string[] {
  const withAction = (action: string): Item[] => items.filter(({ changes }) => changes[0].change.action === action);
  const changed = withAction("change").map(({ changes }) => changes[0].change);
  const fields = new Set(changed.filter((it) => !routineOf(it)).flatMap(({ edits }) => edits.map((it) => it.field)));
  const kinds = few([...new Set(changed.map(({ identity }) => identity.kind))]);
  const added = objectsOf(withAction("add"));
  const parts = [
    ...added.length > 0 ? [status === "added" ? few(added) : `adds ${few(added)}`] : [],
    ...changed.length > 0
      ? [`${kinds}: ${fields.size > 0 ? few([...fields]) : "only version labels and checksums"}`]
      : [],
    ...notes.map(sentence),
  ];
  if (parts.length === 0 && items.length > 0) return [];
  return [row(status === "added" ? "Added" : "Changed", parts.join("; "), sites)];
}
