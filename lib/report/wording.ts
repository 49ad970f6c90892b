/** The words for a group and its items, which text and Markdown share. */

import { plural } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { type Item, routineOf, type Site } from "./groups.ts";
import { heading, type Report } from "./report.ts";

/** Joins names into a list. Markdown puts each in a code span, and leaves out most of a long list. */
export type Lister = (names: string[]) => string;

export const listAll: Lister = (names) => names.join(", ");

/** The Applications of some sites. `where` is set if it is the same for all; otherwise each name has its own. */
export interface Roster {
  names: string[];
  /** Such as ` in staging on eu, us`. */
  where: string;
}

export function rosterOf(sites: Site[], list: Lister): Roster {
  const byName = [...Map.groupBy(sites, ({ section }) => section.title)];
  const wheres = byName.map(([, own]) => whereOf(own, listAll));
  if (new Set(wheres).size === 1) return { names: byName.map(([name]) => name), where: whereOf(byName[0][1], list) };
  return {
    names: byName.map(([name], index) => wheres[index] ? `${name} (${wheres[index].trim()})` : name),
    where: "",
  };
}

function whereOf(sites: Site[], list: Lister): string {
  const clusters = [...Map.groupBy(sites, ({ cluster }) => cluster)].map(([cluster, own]) => {
    const holdsForAll = own.some(({ section }) => !section.profiles);
    return { cluster, profiles: holdsForAll ? [] : [...new Set(own.flatMap(({ section }) => section.profiles!))] };
  });
  return [...Map.groupBy(clusters, ({ profiles }) => profiles.join()).values()].map((same) => {
    const [{ profiles }, names] = [same[0], same.flatMap(({ cluster }) => cluster ?? [])];
    return (profiles.length > 0 ? ` in ${list(profiles)}` : "") + (names.length > 0 ? ` on ${list(names)}` : "");
  }).join(";");
}

const NAMES_IN_TITLE = 3;

/** `web, api`, or `500 Applications` with their names as the `rest`. */
export function titleOf({ names }: Roster, list: Lister): { title: string; rest: string[] } {
  if (names.length <= NAMES_IN_TITLE) return { title: list(names), rest: [] };
  return { title: plural(names.length, "Application"), rest: wrap(names) };
}

export interface ItemText {
  heading: string;
  /** Sentences about it. */
  remarks: string[];
  /** Lines of a unified diff. */
  diff: string[];
}

/** With `summary` there is no diff, and every object is named. */
export function textOf({ changes, differsInNames }: Item, summary: boolean): ItemText {
  const { change } = changes[0];
  const routine = routineOf(change);
  const others = otherObjects(changes);
  const count = new Set(changes.map((it) => formatIdentity(it.change.identity))).size - 1;
  const likeness = differsInNames ? "alike but for their names" : routine ? "" : "alike";
  const ignored = change.edits.filter((edit) => edit.ignored);
  const isAllIgnored = ignored.length > 0 && ignored.length === change.edits.length;
  return {
    heading: heading(
      change,
      ...count > 0 ? [`and ${count} more ${likeness}`.trim()] : differsInNames ? [likeness] : [],
      ...routine ? [routine] : isAllIgnored ? ["only under ignoreDifferences"] : [],
    ),
    remarks: [
      ...count > 0 && (summary || !routine) ? wrap(others.with(0, `Also ${others[0]}`)) : [],
      ...summary
        ? []
        : ignored.map(({ field, before, after }) =>
          `Under ignoreDifferences: ${field}: ${brief(before)} → ${brief(after)}`
        ),
    ],
    diff: summary || routine ? [] : change.linesWithoutIgnored ?? change.lines,
  };
}

/** The objects after the first. Where each is called after its Application, one pattern names them all. */
function otherObjects(changes: Item["changes"]): string[] {
  const names = new Set(changes.map(({ change }) => formatIdentity(change.identity)));
  const patterns = new Set(changes.map(({ change: { identity }, site }) => {
    const [namespace, name] = [identity.namespace, identity.name].map((it) =>
      `-${it}-`.replaceAll(`-${site.section.title}-`, "-<application>-").slice(1, -1)
    );
    return formatIdentity({ ...identity, namespace, name });
  }));
  return patterns.size < names.size - 1 ? [...patterns] : [...names].slice(1);
}

function brief(value: unknown): string {
  return value === undefined ? "none" : clip(emitJson(value), 100);
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

/** A list with commas, in lines of about 100 characters. */
function wrap(names: string[]): string[] {
  const lines = [""];
  for (const [index, name] of names.entries()) {
    if (lines.at(-1) && lines.at(-1)!.length + name.length > 100) lines.push("");
    lines[lines.length - 1] += `${lines.at(-1) && " "}${name}${index < names.length - 1 ? "," : ""}`;
  }
  return lines;
}

/** The texts of several clusters, each once, and with its clusters unless it holds for all of them. */
export function acrossClusters(
  reports: readonly Report[],
  textsOf: (report: Report) => string[] | undefined,
): string[] {
  const all = reports.flatMap((report) =>
    [...new Set(textsOf(report))].map((text) => ({ text, cluster: report.title }))
  );
  return [...Map.groupBy(all, ({ text }) => text)].map(([text, same]) =>
    same.length === reports.length ? text : `On ${same.map(({ cluster }) => cluster).join(", ")}: ${text}`
  );
}
