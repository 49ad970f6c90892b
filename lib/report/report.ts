import { formatIdentity, type Identity } from "../manifest/identity.ts";

/** One object that differs. Its text is already masked. */
export interface Change {
  action: "add" | "change" | "remove";
  identity: Identity;
  /** Unified diff hunks of the object as YAML, a line each. */
  lines: string[];
  /** Shown beside its name: "kept, because ...". */
  note?: string;
}

/** The changes of one Application or release. */
export interface Section {
  title: string;
  status: "added" | "removed" | "renamed" | "changed";
  /** The profiles that it holds for, if not all of the report's. */
  profiles?: string[];
  /** Whole sentences, shown under the title. */
  notes: string[];
  changes: Change[];
}

/** A comparison of two states of one cluster. */
export interface Report {
  /** Names the cluster, when a command reports on several. */
  title?: string;
  /** The profiles that were compared, where none was chosen. */
  profiles?: string[];
  sections: Section[];
  /** What a reviewer must not miss, such as a deletion guard. Shown first. */
  warnings: string[];
  /** Whole sentences that name what could hide a difference, such as a random field. Shown last. */
  notCompared?: string[];
}

export function hasDifferences(reports: readonly Report[]): boolean {
  return reports.some(({ sections }) => sections.length > 0);
}

const SIGNS: Record<Change["action"], string> = { add: "+", change: "~", remove: "-" };

/** `~ Deployment web/api` */
export function heading({ action, identity, note }: Change): string {
  return `${SIGNS[action]} ${formatIdentity(identity)}${note ? ` (${note})` : ""}`;
}

/** `changed`, or `changed in staging, production` */
export function statusOf({ status, profiles }: Pick<Section, "status" | "profiles">): string {
  return profiles ? `${status} in ${profiles.join(", ")}` : status;
}

/** The closing line of a report. */
export function totals({ sections, notCompared }: Report): string {
  if (sections.length === 0) return notCompared?.length ? "No differences in what was compared." : "No differences.";
  // An object that changes in one way for each profile is still one object.
  const changes = [
    ...new Map(
      sections.flatMap(({ title, profiles, changes }) =>
        changes.map((it): [unknown, Change] => [profiles ? `${title} ${heading(it)}` : it, it])
      ),
    ).values(),
  ];
  const count = (action: Change["action"]): number => changes.filter((change) => change.action === action).length;
  return `${count("add")} to add, ${count("change")} to change, ${count("remove")} to remove.`;
}
