/** The changes of a report as people read them: a pair is one entry, and a diff holds only what has to be read. */

import type { Mapping } from "../base/data.ts";
import { diffLines } from "./diff_lines.ts";
import { type Classifier, compareFields, type Edit } from "./edits.ts";
import { markChangedSecrets } from "./mask.ts";
import { findFormers, type Former } from "./pairs.ts";
import type { Change, Report, Section } from "./report.ts";

/** One Application in one environment, in some of its profiles. */
export interface Site {
  environment?: string;
  section: Section;
  entries: Entry[];
}

export interface Entry {
  change: Change;
  /** Set if the change adds an object in the place of a removed one, which then has no entry of its own. */
  former?: Former;
  /** The fields that differ from the base, or from the former object. */
  edits: Edit[];
  /** The lines of a unified diff, without the edits that are told in words. */
  diff: string[];
}

export function sitesOf(reports: readonly Report[]): Site[] {
  return reports.flatMap((report) => {
    const formers = findFormers(report);
    const paired = new Set<Change>(formers.values().map(({ removal }) => removal));
    const newNames = newNamesByApplication(report, formers);
    return report.sections.map((section): Site => {
      const names = newNames.get(section.title) ?? new Set();
      const entries = section.changes
        .filter((change) => !paired.has(change))
        .map((change) => entryOf(change, formers.get(change), names));
      return { environment: report.title, section, entries };
    }).filter(hasSomethingToShow);
  });
}

export function notesOf({ reason, notes }: Section): string[] {
  return reason === undefined ? notes : [`Not previewed: ${reason}`, ...notes];
}

/** An Application whose only change is that objects move out of it is named where they arrive. */
function hasSomethingToShow({ section, entries }: Site): boolean {
  return entries.length > 0 || section.changes.length === 0 || section.status !== "changed" || section.notes.length > 0;
}

function renaming(baseName: unknown, headName: unknown): string {
  return typeof baseName === "string" && typeof headName === "string" ? `${baseName}\0${headName}` : "";
}

function newNamesByApplication({ sections }: Report, formers: Map<Change, Former>): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  for (const { title, changes } of sections) {
    for (const change of changes) {
      const former = formers.get(change);
      if (former?.relation !== "new hash") continue;
      found.set(
        title,
        (found.get(title) ?? new Set()).add(renaming(former.removal.identity.name, change.identity.name)),
      );
    }
  }
  return found;
}

function entryOf(change: Change, former: Former | undefined, newNames: Set<string>): Entry {
  const ignored = new Set(change.action === "change" ? change.ignoredFields : []);
  const classify: Classifier = ({ field, base, head }) => {
    if (ignored.has(field)) return "ignored";
    if (former && (field === "metadata.name" || field === "metadata.namespace")) return "identity";
    return newNames.has(renaming(base, head)) ? "reference" : undefined;
  };
  const sides = sidesOf(change, former);
  if (!sides) return { change, edits: [], diff: change.lines.map(withVisibleEnd) };
  const { edits, base, head } = compareFields(sides.base, sides.head, classify);
  const isWholeDiff = !former && edits.every(({ kind }) => kind === "value");
  return { change, former, edits, diff: (isWholeDiff ? change.lines : diffLines(base, head)).map(withVisibleEnd) };
}

function sidesOf(change: Change, former: Former | undefined): { base: Mapping; head: Mapping } | undefined {
  if (change.action === "change") return change;
  return change.action === "add" && former ? markChangedSecrets(former.removal, change) : undefined;
}

/** Shows the unseen end of a changed line: `·` for a space, `→` for a tab and `␍` for a CR. */
function withVisibleEnd(line: string): string {
  const shown = line.replaceAll("\r", "␍");
  if (line.startsWith(" ")) return shown;
  const length = shown.trimEnd().length;
  return shown.slice(0, length) + shown.slice(length).replaceAll(" ", "·").replaceAll("\t", "→");
}
