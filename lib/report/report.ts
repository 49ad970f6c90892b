import { plural } from "../base/text.ts";
import { formatIdentity, type Identity } from "../manifest/identity.ts";
import type { Edit } from "./edits.ts";

/** One object that differs. Its text is already masked. */
export interface Change {
  action: "add" | "change" | "remove";
  identity: Identity;
  /** Unified diff hunks of the object as YAML, a line each. */
  lines: string[];
  /** The fields that differ, of an object that is on both sides. */
  edits: Edit[];
  /** If some of the edits are ignored: the hunks of the others alone. */
  linesWithoutIgnored?: string[];
  /** Shown beside its name: "kept, because ...". */
  note?: string;
  /** What a sync will do to it. Only `plan` knows. */
  effect?: Effect;
  /** Whether it is a workload whose pods are replaced. */
  restarts?: boolean;
}

/** `keep` is for an object that leaves Git and stays in the cluster. */
export type Effect = "create" | "update" | "replace" | "delete" | "keep";

/** In the order in which a report shows them. */
export const STATUSES = ["removed", "renamed", "changed, not previewed", "added", "changed"] as const;

/** The changes of one Application or release. */
export interface Section {
  title: string;
  status: typeof STATUSES[number];
  /** Why it is not previewed. */
  reason?: string;
  /** The profiles that it holds for, if not all of the report's. */
  profiles?: string[];
  /** Whole sentences, shown under the title. */
  notes: string[];
  changes: Change[];
}

/** A comparison of two states of one environment, which is a root or a cluster. */
export interface Report {
  /** Names the environment, when a command reports on several. */
  title?: string;
  /** The profiles that were compared, where none was chosen. */
  profiles?: string[];
  sections: Section[];
  /** What a reviewer must not miss, such as a deletion guard. Shown first. */
  warnings: string[];
  /** Whole sentences that name what could hide a difference, such as a random field. Shown last. */
  notCompared?: string[];
}

const SIGNS: Record<Change["action"], string> = { add: "+", change: "~", remove: "-" };

const EFFECTS: Record<Effect, string> = {
  create: "created",
  update: "updated",
  replace: "replaced",
  delete: "deleted",
  keep: "kept in the cluster",
};

/** `~ Deployment web/api`. `remarks` stand beside the change's own note. */
export function heading({ action, identity, note, effect, restarts }: Change, ...remarks: string[]): string {
  const notes = [effect && EFFECTS[effect], restarts && "restarts", note, ...remarks].filter(Boolean);
  return `${SIGNS[action]} ${formatIdentity(identity)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

/** The objects that differ on all these clusters together, in one or two sentences. */
export function totals(reports: readonly Report[]): string {
  if (reports.every(({ sections }) => sections.length === 0)) {
    return reports.some((it) => it.notCompared?.length) ? "No differences in what was compared." : "No differences.";
  }
  // An object that changes in one way for each profile is still one object.
  const changes = reports.flatMap(({ sections }) => [
    ...new Map(
      sections.flatMap(({ title, profiles, changes }) =>
        changes.map((it): [unknown, Change] => [profiles ? `${title} ${heading(it)}` : it, it])
      ),
    ).values(),
  ]);
  const count = (action: Change["action"]): number => changes.filter((change) => change.action === action).length;
  const unknown = new Set(
    reports.flatMap(({ sections }) => sections.filter((it) => it.status === "changed, not previewed"))
      .map(({ title }) => title),
  );
  return `${count("add")} to add, ${count("change")} to change, ${count("remove")} to remove.` +
    (unknown.size > 0 ? ` ${plural(unknown.size, "change")} not previewed.` : "");
}
