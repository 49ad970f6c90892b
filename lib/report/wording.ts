/** The words for a group and its items, which text and Markdown share. */

import { plural } from "../base/text.ts";
import { formatIdentity } from "../manifest/identity.ts";
import type { Site } from "./entries.ts";
import { headingOf, isRoutine, remarksOf, summaryOf } from "./entry_wording.ts";
import type { Item, Occurrence } from "./groups.ts";
import { distinct, listAll, type Lister } from "./names.ts";

/** The Applications of some sites. `where` is set if it is the same for all; otherwise each name has its own. */
export interface Roster {
  names: string[];
  /** Such as ` in staging on eu, us`. */
  where: string;
}

export function rosterOf(sites: readonly Site[], list: Lister): Roster {
  const byName = Map.groupBy(sites, ({ section }) => section.title);
  const wheres = [...byName.values()].map((own) => whereOf(own, listAll));
  const names = [...byName.keys()];
  if (distinct(wheres).length <= 1) return { names, where: whereOf(byName.get(names[0]) ?? [], list) };
  return { names: names.map((name, index) => wheres[index] ? `${name} (${wheres[index].trim()})` : name), where: "" };
}

function whereOf(sites: Site[], list: Lister): string {
  const environments = [...Map.groupBy(sites, ({ environment }) => environment)]
    .map(([name, own]) => ({ name, profiles: profilesOf(own) }));
  const phrase = (word: string, names: string[]): string => names.length > 0 ? ` ${word} ${list(names)}` : "";
  return [...Map.groupBy(environments, ({ profiles }) => profiles.join()).values()]
    .map((same) => phrase("in", same[0].profiles) + phrase("on", same.flatMap(({ name }) => name ?? [])))
    .join(";");
}

/** None, if the sites hold for all profiles. */
function profilesOf(sites: Site[]): string[] {
  if (sites.some(({ section }) => !section.profiles)) return [];
  return distinct(sites.flatMap(({ section }) => section.profiles ?? []));
}

const NAMES_IN_TITLE = 3;

/** `web, api`, or `500 Applications` with their names as the `rest`. */
export function titleOf({ names }: Roster, list: Lister): { title: string; rest: string[] } {
  if (names.length <= NAMES_IN_TITLE) return { title: list(names), rest: [] };
  return { title: plural(names.length, "Application"), rest: wrap(names) };
}

export interface ItemText {
  heading: string;
  /** Lines of a unified diff. */
  diff: string[];
  /** Sentences about it. */
  remarks: string[];
}

/** With `namesOnly` there is no diff, and every object is named. */
export function textOf(item: Item, namesOnly: boolean): ItemText {
  const { entry } = item.occurrences[0];
  const count = objectNames(item.occurrences).length - 1;
  const heading = headingOf(entry, [likenessOf(item, count), summaryOf(entry)].filter((it) => it !== undefined));
  const namesOthers = count > 0 && (namesOnly || !isRoutine(entry));
  const others = namesOthers ? wrap(otherObjects(item.occurrences)) : [];
  const also = others.map((line, index) => index === 0 ? `Also ${line}` : line);
  if (namesOnly) return { heading, diff: [], remarks: also };
  return { heading, diff: entry.diff, remarks: [...remarksOf(entry), ...also] };
}

function likenessOf({ occurrences, differsInNames }: Item, count: number): string | undefined {
  if (differsInNames) return count > 0 ? `and ${count} more alike but for their names` : "alike but for their names";
  if (count === 0) return undefined;
  return isRoutine(occurrences[0].entry) ? `and ${count} more` : `and ${count} more alike`;
}

function objectNames(occurrences: readonly Occurrence[]): string[] {
  return distinct(occurrences.map(({ entry }) => formatIdentity(entry.change.identity)));
}

/** The objects after the first. Where each is called after its Application, one pattern names them all. */
function otherObjects(occurrences: Occurrence[]): string[] {
  const names = objectNames(occurrences).slice(1);
  const patterns = distinct(occurrences.map(({ entry, site }) => {
    const { identity } = entry.change;
    const marked = (name: string): string =>
      `-${name}-`.replaceAll(`-${site.section.title}-`, "-<application>-").slice(1, -1);
    return formatIdentity({ ...identity, namespace: marked(identity.namespace), name: marked(identity.name) });
  }));
  return patterns.length < names.length ? patterns : names;
}

const LINE_LENGTH = 100;

/** A list with commas, in lines of about 100 characters. */
export function wrap(names: readonly string[]): string[] {
  const lines: string[] = [];
  let line = "";
  for (const name of names) {
    if (line === "") line = name;
    else if (line.length + name.length < LINE_LENGTH) line += `, ${name}`;
    else {
      lines.push(`${line},`);
      line = name;
    }
  }
  return [...lines, line];
}
