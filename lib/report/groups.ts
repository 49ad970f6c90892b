/** Finds what is the same in several Applications, clusters or profiles, so that a report can show it once. */

import { cached } from "../base/data.ts";
import { identityKey } from "../manifest/identity.ts";
import { type Edit, isChecksum, isVersionLabel } from "./edits.ts";
import { type Change, type Report, type Section, STATUSES } from "./report.ts";

/** One Application on one cluster, in some of its profiles. */
export interface Site {
  cluster?: string;
  section: Section;
}

/** Changes that are alike, of which the first is shown. */
export interface Item {
  changes: { change: Change; site: Site }[];
  /** Whether they are alike only once each one's own names are left out. */
  differsInNames: boolean;
}

/** All that holds for exactly these sites, which have one status. */
export interface Group {
  status: Section["status"];
  sites: Site[];
  notes: string[];
  items: Item[];
}

export function sitesOf(reports: readonly Report[]): Site[] {
  return reports.flatMap(({ title, sections }) => sections.map((section) => ({ cluster: title, section })));
}

export function notesOf({ reason, notes }: Section): string[] {
  return reason === undefined ? notes : [`Not previewed: ${reason}`, ...notes];
}

/** An Application is in one group for each set of others that it shares something with, and one for what is its own. */
export function groupsOf(sites: Site[]): Group[] {
  const numbers = new Map(sites.map((site, index) => [site, index]));
  const groups = new Map<string, { first: number; group: Group }>();
  const groupFor = (members: Site[]): Group => {
    const sorted = [...new Set(members.map((site) => numbers.get(site)!))].sort((a, b) => a - b);
    const group = { status: members[0].section.status, sites: sorted.map((it) => sites[it]), notes: [], items: [] };
    return cached(groups, sorted.join(), () => ({ first: sorted[0], group })).group;
  };

  const notes = sites.flatMap((site) => {
    const isSilent = site.section.changes.length === 0 && notesOf(site.section).length === 0;
    return (isSilent ? [undefined] : notesOf(site.section)).map((note) => ({ note, site }));
  });
  for (const same of Map.groupBy(notes, ({ note, site }) => `${site.section.status}\0${note}`).values()) {
    const group = groupFor(same.map(({ site }) => site));
    if (same[0].note !== undefined) group.notes.push(same[0].note);
  }
  for (const item of itemsOf(sites)) groupFor(item.changes.map(({ site }) => site)).items.push(item);

  const rank = ({ status }: Group): number => STATUSES.indexOf(status);
  return [...groups.values()].sort((a, b) => rank(a.group) - rank(b.group) || a.first - b.first).map((it) => it.group);
}

/** From this many on, changes within one section are shown once too, such as those of an ApplicationSet's Applications. */
const MANY = 4;

function itemsOf(sites: Site[]): Item[] {
  const all = sites.flatMap((site) => site.section.changes.map((change) => ({ change, site })));
  const substances = new Map(all.map((it) => [it, substanceOf(it.change)]));
  const equal = Map.groupBy(all, (it) => `${it.site.section.status} ${substances.get(it)}`);
  const alike = Map.groupBy(equal, ([key, [first]]) => routineOf(first.change) ? key : withoutNames(key, first));
  const order = new Map(all.map((it, index) => [it, index]));
  return [...alike.values()].flatMap((variants) => byReach(variants.flatMap(([, same]) => same))).flatMap((changes) => {
    const isShared = changes.length >= MANY || changes.some(({ site }) => site !== changes[0].site) ||
      routineOf(changes[0].change);
    if (!isShared) return changes.map((it) => ({ changes: [it], differsInNames: false }));
    return [{ changes, differsInNames: changes.some((it) => substances.get(it) !== substances.get(changes[0])) }];
  }).sort((a, b) => order.get(a.changes[0])! - order.get(b.changes[0])!);
}

/**
 * Parts the objects of one Application that change in different profiles or on different clusters. Under one title,
 * an object that changes only in staging would seem to change in production too.
 */
function byReach(changes: Item["changes"]): Item["changes"][] {
  const parts: Item["changes"][] = [];
  for (const ofApplication of Map.groupBy(changes, ({ site }) => site.section.title).values()) {
    const byObject = Map.groupBy(ofApplication, ({ change }) => identityKey(change.identity));
    const reaches = Map.groupBy(
      byObject.values(),
      (it) => it.map(({ site }) => [site.cluster, site.section.profiles]).join(";"),
    );
    for (const [index, objects] of [...reaches.values()].entries()) {
      for (const it of objects.flat()) (parts[index] ??= []).push(it);
    }
  }
  return parts;
}

/**
 * What two changes have to share to be shown as one: the kind, the fields, and the lines that are added and removed.
 * The lines around them do not count, nor does the value of a checksum, which is another in each Application.
 */
function substanceOf(change: Change): string {
  const { action, identity, lines, edits } = change;
  const note = [change.note, change.effect, change.restarts].join();
  const checksums = edits.filter(isChecksum).flatMap(({ before, after }) => [before, after]).filter(Boolean);
  const changed = lines.filter((line) => /^[-+]/.test(line) && !checksums.some((it) => line.includes(String(it))));
  const fields = edits.map(({ field, ignored }) => `${field} ${ignored}`).sort();
  const routine = routineOf(change);
  return (routine ? [routine, note] : [`${action} ${identity.group}/${identity.kind} ${note}`, ...fields, ...changed])
    .join("\n");
}

/**
 * Puts marks for the names of the Application, the object and its namespace, where they stand as whole words.
 * The first line, which has the kind, stays.
 */
function withoutNames(substance: string, { change, site }: Item["changes"][number]): string {
  const { name, namespace } = change.identity;
  const [head, ...rest] = substance.split("\n");
  const names = [site.section.title, name, namespace].filter((it) => /\p{L}/u.test(it));
  if (names.length === 0) return substance;
  const choices = names.toSorted((a, b) => b.length - a.length).map((it) => RegExp.escape(it)).join("|");
  const pattern = new RegExp(`(?<![A-Za-z0-9])(?:${choices})(?![A-Za-z0-9])`, "g");
  return `${head}\n${rest.join("\n").replace(pattern, "\0")}`;
}

/** For a change of nothing but version labels and checksums, the few words that say all about it. */
export function routineOf({ edits }: Change): string | undefined {
  const isRoutine = (edit: Edit): boolean => !edit.ignored && (isVersionLabel(edit) || isChecksum(edit));
  if (edits.length === 0 || !edits.every(isRoutine)) return undefined;
  const versions = new Set(edits.filter(isVersionLabel).map((it) => `${it.before ?? "none"} → ${it.after ?? "none"}`));
  const parts = [
    ...versions.size > 0 ? [`version labels, ${[...versions].sort().join(", ")}`] : [],
    ...edits.some(isChecksum) ? ["checksums"] : [],
  ];
  const restarts = edits.some(({ path }) => path[0] === "spec" && path[1] === "template");
  return `only ${parts.join(", and ")}${restarts ? ", in the pod template too" : ""}`;
}
