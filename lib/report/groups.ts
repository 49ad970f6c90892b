/** Finds what is the same in several Applications, environments or profiles, so that a report can show it once. */

import { cached } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";
import { identityKey } from "../manifest/identity.ts";
import { type Entry, notesOf, type Site } from "./entries.ts";
import { fateOf, isRoutine, remarksOf, summaryOf } from "./entry_wording.ts";
import { distinct, withoutNames } from "./names.ts";
import { keyWithoutHash } from "./pairs.ts";
import { type Section, STATUSES } from "./report.ts";

/** All that holds for exactly these sites, which have one status. */
export interface Group {
  status: Section["status"];
  sites: Site[];
  notes: string[];
  items: Item[];
}

/** Entries that are alike, of which the first is shown. */
export interface Item {
  occurrences: Occurrence[];
  /** Whether they are alike only once each one's own names are left out. */
  differsInNames: boolean;
}

export interface Occurrence {
  entry: Entry;
  site: Site;
}

/** An Application is in one group for each set of others that it shares something with, and one for what is its own. */
export function groupsOf(sites: Site[]): Group[] {
  const bySiteOrder = orderOf(sites);
  const numbers = new Map(sites.map((site, index) => [site, index]));
  const groups = new Map<string, Group>();
  function groupFor(members: { site: Site }[]): Group {
    const own = distinct(members.map(({ site }) => site)).sort(bySiteOrder);
    const key = own.map((site) => numbers.get(site)).join();
    return cached(groups, key, () => ({ status: own[0].section.status, sites: own, notes: [], items: [] }));
  }

  const silent = sites.filter(({ section, entries }) => entries.length === 0 && notesOf(section).length === 0);
  for (const same of Map.groupBy(silent, ({ section }) => section.status).values()) {
    groupFor(same.map((site) => ({ site })));
  }
  const notes = sites.flatMap((site) => notesOf(site.section).map((note) => ({ note, site })));
  for (const same of Map.groupBy(notes, ({ note, site }) => `${site.section.status} ${note}`).values()) {
    groupFor(same).notes.push(same[0].note);
  }
  for (const item of itemsOf(sites)) groupFor(item.occurrences).items.push(item);

  const byStatus = orderOf(STATUSES);
  return [...groups.values()].sort((a, b) => byStatus(a.status, b.status) || bySiteOrder(a.sites[0], b.sites[0]));
}

/** Compares two items by where they stand in `items`. */
function orderOf<T>(items: readonly T[]): (a: T, b: T) => number {
  const places = new Map(items.map((item, index) => [item, index]));
  return (a, b) => Number(places.get(a)) - Number(places.get(b));
}

/** From this many on, changes within one section are shown once too, such as those of a set's Applications. */
const MANY = 4;

interface Described extends Occurrence {
  substance: Substance;
}

/** What two entries have to share to be shown as one. Only in `text` may they have names of their own. */
interface Substance {
  type: string;
  text: string;
}

function itemsOf(sites: Site[]): Item[] {
  const all = sites.flatMap((site) =>
    site.entries.map((entry) => ({ entry, site, substance: substanceOf(entry, site) }))
  );
  const equal = Map.groupBy(all, ({ substance }) => `${substance.type}\n${substance.text}`).values();
  const alike = Map.groupBy(equal, ([first]) => `${first.substance.type}\n${textWithoutNames(first)}`).values();
  const byOrder = orderOf<Occurrence>(all);
  return [...alike]
    .flatMap((variants) => byReach(variants.flat()))
    .flatMap(toItems)
    .sort((a, b) => byOrder(a.occurrences[0], b.occurrences[0]));
}

function toItems(occurrences: Described[]): Item[] {
  const [first] = occurrences;
  const isShared = occurrences.length >= MANY || isRoutine(first.entry) ||
    occurrences.some(({ site }) => site !== first.site);
  if (!isShared) return occurrences.map((occurrence) => ({ occurrences: [occurrence], differsInNames: false }));
  return [{
    occurrences,
    differsInNames: occurrences.some(({ substance }) => substance.text !== first.substance.text),
  }];
}

/**
 * Parts the objects of one Application that change in different profiles or environments. Under one title, an object
 * that changes only in staging would seem to change in production too.
 */
function byReach(occurrences: Described[]): Described[][] {
  const reachOf = (ofObject: Described[]): string =>
    emitJson(ofObject.map(({ site }) => [site.environment, site.section.profiles]));
  const parts: Described[][] = [];
  for (const ofApplication of Map.groupBy(occurrences, ({ site }) => site.section.title).values()) {
    const byObject = Map.groupBy(ofApplication, objectKey).values();
    for (const [index, objects] of [...Map.groupBy(byObject, reachOf).values()].entries()) {
      parts[index] ??= [];
      for (const occurrence of objects.flat()) parts[index].push(occurrence);
    }
  }
  return parts;
}

/** A generated object has another hash in each environment, and is still one object. */
function objectKey({ entry: { change, former } }: Occurrence): string {
  return former?.relation === "new hash" ? keyWithoutHash(change.identity) : identityKey(change.identity);
}

/** The kind, the fields, and the lines that are added and removed count. The lines around those do not. */
function substanceOf(entry: Entry, { section }: Site): Substance {
  const { change, former, edits, diff } = entry;
  const { action, identity, effect, restarts, note } = change;
  const kind = isRoutine(entry) ? undefined : [identity.group, identity.kind];
  const origin = former && [former.relation, fateOf(former), former.changesApplication && former.application];
  const type = emitJson([section.status, action, effect, restarts, note, kind, origin]);
  const text = [
    former?.relation === "renamed" ? identityKey(former.removal.identity) : "",
    summaryOf(entry),
    ...remarksOf(entry),
    ...edits.filter(({ kind }) => kind === "value").map(({ field }) => field).sort(),
    ...diff.filter((line) => /^[-+]/.test(line)),
  ];
  return { type, text: text.join("\n") };
}

/** The versions in a routine change hold the chart's name, and one chart's must not stand for another's. */
function textWithoutNames({ entry, site, substance }: Described): string {
  if (isRoutine(entry)) return substance.text;
  const { name, namespace } = entry.change.identity;
  return withoutNames(substance.text, [site.section.title, name, namespace]);
}
