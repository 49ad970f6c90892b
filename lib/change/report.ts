// Makes one report of a root's diffs in all its profiles. What is the same in several profiles is said once.

import { cached } from "../base/data.ts";
import { failIfAny } from "../base/fault.ts";
import { coverProfiles, type InProfiles } from "../fleet/coverage.ts";
import { isProfileChosen, profilesAbove } from "../fleet/profiles.ts";
import { emitJson } from "../manifest/emit.ts";
import { identityKey } from "../manifest/identity.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
import { PROFILE_VARIABLE } from "../project/variables.ts";
import { labelled } from "../report/finding.ts";
import { type Change, type Report, type Section, STATUSES } from "../report/report.ts";
import type { Comparison, RootComparison } from "./compare.ts";
import { type ApplicationDiff, diffFleet, type FleetDiff } from "./diff.ts";
import { renderAffected } from "./rendered_pairs.ts";
import { latest } from "./sides.ts";
import { blockingFaults, withStandingFaultsAsReason } from "./standing_faults.ts";

/** The Application that an entry is about. The key tells namesakes apart. */
type Subject = Pick<Section, "title" | "status" | "reason" | "remedy"> & { key: string };

/** The smallest thing that a report says. Profiles that agree on an entry share it. */
type Entry =
  | { kind: "status"; subject: Subject }
  | { kind: "change"; subject: Subject; change: Change }
  | { kind: "note"; subject: Subject; text: string }
  | { kind: "warning" | "not compared"; text: string };

/**
 * The diff of one comparison. It fails if anything in the way is broken at the head, or if the base's fleet is not whole.
 * A root that the user did not name is one of many, so there only what the change breaks is a failure.
 */
export async function diffOrFail(comparison: Comparison, revision: string): Promise<FleetDiff> {
  const { run, base, newDuplicates } = comparison;
  const { isArgument } = run.config;
  failIfAny(blockingFaults(comparison));
  failIfAny(newDuplicates);
  if (isArgument) {
    failIfAny(base.fleet.faults.map((fault) => ({ ...fault, message: `at ${revision}: ${fault.message}` })));
  }
  const affected = await renderAffected(comparison);
  const rendered = isArgument ? affected : affected.map(withStandingFaultsAsReason);
  failIfAny(rendered.flatMap(({ sides }) => sides.head?.faults ?? []));
  return await diffFleet(comparison, rendered, revision);
}

/** `diffOf` gives the diff in each profile. A summary shows no lines, so profiles may differ in those. */
export async function reportOn(
  root: RootComparison,
  diffOf: (comparison: Comparison) => Promise<FleetDiff>,
  isSummary: boolean,
): Promise<Report> {
  const { items, profiles, notCovered } = await coverProfiles(
    root.comparisons,
    async (comparison) => ({ items: entriesOf(await diffOf(comparison)), uncovered: comparison.uncovered.faults }),
    (entry) => keyOf(entry, isSummary),
  );
  const sentences = (kind: "warning" | "not compared"): string[] =>
    items.flatMap((it) => it.kind === kind ? labelled(it.text, it.profiles) : []);
  return {
    title: root.config.name,
    profiles,
    sections: [...await removedProfiles(root), ...sectionsOf(items)],
    warnings: sentences("warning"),
    notCompared: [...notCovered, ...sentences("not compared")],
  };
}

function entriesOf({ applications, warnings, notCompared }: FleetDiff): Entry[] {
  const gaps = [...applications.flatMap((it) => it.notCompared), ...notCompared];
  return [
    ...applications.flatMap(entriesOfApplication),
    ...warnings.map((text): Entry => ({ kind: "warning", text })),
    ...gaps.map((text): Entry => ({ kind: "not compared", text })),
  ];
}

function entriesOfApplication({ pair, status, reason, remedy, notes, changes }: ApplicationDiff): Entry[] {
  const { key, name } = latest(pair);
  const subject = { key, title: name, status, reason, remedy };
  const entries = [
    ...notes.map((text): Entry => ({ kind: "note", subject, text })),
    ...changes.map((change): Entry => ({ kind: "change", subject, change })),
  ];
  // That an Application comes, goes or is not previewed is worth saying even if there is nothing more.
  return entries.length === 0 && status !== "changed" ? [{ kind: "status", subject }] : entries;
}

/** What entries of two profiles have to share to be shown as one. */
function keyOf(entry: Entry, isSummary: boolean): string {
  if (entry.kind !== "change") return emitJson(entry);
  const { action, identity, effect, restarts } = entry.change;
  const lines = isSummary ? "" : changedLines(entry.change);
  return emitJson([entry.subject, action, identityKey(identity), { effect, restarts }, lines]);
}

/** The variable by which a generator hands each Application its profile, as added or removed lines. */
const PROFILE_LINES = new RegExp(`^[-+] *- name: ${PROFILE_VARIABLE}\\n[-+] *value: .*\\n`, "m");

/** The lines that change, and where, without the lines around them, which the profile may make something else of. */
function changedLines({ identity, lines }: Change): string {
  const text = lines.filter((line) => !line.startsWith(" ")).join("\n");
  return identity.kind === "Application" ? text.replace(PROFILE_LINES, "").replace(/^@@.*/gm, "") : text;
}

/** An Application has a section for each set of profiles that its changes hold for. */
function sectionsOf(entries: readonly InProfiles<Entry>[]): Section[] {
  const aboutApplications = entries.filter((entry) => "subject" in entry);
  const inOrder = [...Map.groupBy(aboutApplications, ({ subject }) => subject.key).values()].flat();
  const sections = new Map<string, Section>();
  for (const entry of inOrder) {
    const { subject, profiles } = entry;
    const { title, status, reason, remedy } = subject;
    const newSection = (): Section => ({ title, status, reason, remedy, profiles, notes: [], changes: [] });
    const section = cached(sections, emitJson([subject, profiles]), newSection);
    if (entry.kind === "change") section.changes.push(entry.change);
    if (entry.kind === "note") section.notes.push(entry.text);
  }
  return [...sections.values()].sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
}

/** No render shows that a profile is gone, since none asks for it any more. */
async function removedProfiles({ config, comparisons: [{ base, head }] }: RootComparison): Promise<Section[]> {
  const baseProfiles = profilesAbove(base.preview.tree, config);
  const headProfiles = profilesAbove(head.preview.tree, config);
  if (!baseProfiles || !headProfiles) return [];
  const removed = [...baseProfiles.keys()].filter((name) => !headProfiles.has(name));
  const other = headProfiles.keys().find((name) => name !== DEFAULT_PROFILE);
  if (removed.length === 0 || await isProfileChosen(head.preview, config, other)) return [];
  const notes = ["A cluster that still uses it stops rendering."];
  return removed.map((name) => ({ title: `profile ${name}`, status: "removed", notes, changes: [] }));
}
