// Accounts for every changed file. It is compared if a previewed Application reads it, not compared if something that
// nyl cannot see into may read it, and not deployed if nothing reads it.

import { cached, compareText } from "../base/data.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Member } from "../fleet/member.ts";
import type { MemberResult, Rendered } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import type { ProfileRun } from "../fleet/profiles.ts";
import { envFileReads } from "../fleet/root_config.ts";
import type { UnrenderedRoot } from "../fleet/roots/discover.ts";
import { isLeftOut, uncoveredIn } from "../fleet/uncovered.ts";
import { walkFleet } from "../fleet/walk.ts";
import { emitJson } from "../manifest/emit.ts";
import type { ChangedFile, PossibleReader } from "../report/review.ts";
import type { Tree } from "../repository/tree.ts";
import {
  type BlindSpot,
  blindSpotOf,
  blindSpotOfEmptyRoot,
  blindSpotOfProfile,
  type WalkedProfile,
} from "./blind_spots.ts";
import { type ChangedAmong, changedAmong } from "./changed_paths.ts";
import type { Compared, Comparison, RootRuns } from "./compare.ts";
import { contentOf, couldBeDeployed } from "./file_content.ts";
import { pathsTakenBy } from "./readers.ts";
import { renderAffected } from "./rendered_pairs.ts";
import { present } from "./sides.ts";

/** One root in one profile. */
export interface Surveyed {
  readonly run: ProfileRun;
  readonly head: Fleet;
  /** Undefined if only the changed paths are known. */
  readonly base: Fleet | undefined;
  /** The members that have been rendered beyond the walks. Only that shows a chart that cannot be downloaded. */
  readonly rendered: readonly Rendered[];
}

export interface Survey {
  readonly head: Preview;
  /** The head's files, and then the base's if those are known. */
  readonly trees: readonly Tree[];
  readonly changed: readonly string[];
  /** The profiles of each root. */
  readonly roots: readonly (readonly Surveyed[])[];
  readonly unrendered: readonly UnrenderedRoot[];
}

/** A member that takes a changed path in. */
export interface Reader {
  readonly name: string;
  readonly environment: string | undefined;
}

/** A blind spot, with the changed paths that it may read. */
export interface Reached extends PossibleReader, Pick<Reader, "environment"> {
  readonly paths: readonly string[];
}

export interface Account {
  readonly files: ChangedFile[];
  readonly readers: ReadonlyMap<string, readonly Reader[]>;
  readonly reached: readonly Reached[];
}

/** The account of a change whose affected Applications are rendered anyway, as for a diff. */
export async function accountFor(compared: Compared): Promise<ChangedFile[]> {
  const renderedIn = new Map<Comparison, Rendered[]>();
  for (const comparison of compared.roots.flatMap((root) => root.comparisons)) {
    renderedIn.set(comparison, (await renderAffected(comparison)).flatMap(({ sides }) => present(sides)));
  }
  return accountOf(surveyOf(compared, renderedIn)).files;
}

export function surveyOf(compared: Compared, renderedIn?: ReadonlyMap<Comparison, Rendered[]>): Survey {
  const { head, base, changed, unrendered } = compared;
  const surveyed = (it: Comparison): Surveyed => (
    { run: it.run, head: it.head.fleet, base: it.base.fleet, rendered: renderedIn?.get(it) ?? [] }
  );
  const roots = compared.roots.map(({ comparisons }) => comparisons.map(surveyed));
  return { head, trees: [head.tree, base.tree], changed, roots, unrendered };
}

/** The survey of some paths, where no base is known. */
export async function surveyOfHead(
  head: Preview,
  roots: readonly RootRuns[],
  unrendered: readonly UnrenderedRoot[],
  changed: readonly string[],
): Promise<Survey> {
  const surveyed = async (run: ProfileRun): Promise<Surveyed> => (
    { run, head: await walkFleet(head, run.config), base: undefined, rendered: [] }
  );
  const profiles = await Promise.all(roots.map(({ runs }) => Promise.all(runs.map(surveyed))));
  return { head, trees: [head.tree], changed, roots: profiles, unrendered };
}

/** What has been found out about the changed paths so far. */
interface Ledger {
  readonly survey: Survey;
  readonly among: ChangedAmong;
  /** The members that take each path in. With `--app`, a path that only others take has none. */
  readonly readers: Map<string, Reader[]>;
  readonly blindSpots: (BlindSpot & { environment: string | undefined })[];
}

export function accountOf(survey: Survey): Account {
  const { changed, roots, unrendered, trees } = survey;
  if (changed.length === 0) return { files: [], readers: new Map(), reached: [] };
  const ledger: Ledger = { survey, among: changedAmong(changed), readers: new Map(), blindSpots: [] };
  for (const profiles of roots) enterRoot(ledger, profiles);
  for (const root of unrendered) {
    ledger.blindSpots.push({
      ...root,
      environment: root.name,
      mayReadAnything: () => true,
    });
  }

  const reached = reachedBlindSpots(ledger);
  const blindReaders = new Map<string, Map<string, PossibleReader>>();
  for (const { name, reason, remedy, paths } of reached) {
    const reader = { name, reason, remedy };
    for (const path of paths) cached(blindReaders, path, () => new Map()).set(emitJson(reader), reader);
  }
  const files = changed.toSorted(compareText).flatMap((path): ChangedFile[] => {
    const blind = blindReaders.get(path);
    if (blind) return [{ status: "not compared", path, readers: [...blind.values()] }];
    const readers = ledger.readers.get(path);
    if (!readers) return [{ status: "not deployed", path, content: contentOf(path, trees) }];
    return readers.length > 0
      ? [{ status: "compared", path, applications: [...new Set(readers.map(({ name }) => name))] }]
      : [];
  });
  return { files, readers: ledger.readers, reached };
}

function enterRoot(ledger: Ledger, profiles: readonly Surveyed[]): void {
  const { changed, trees } = ledger.survey;
  const walked = profiles.map((surveyed) => enterProfile(ledger, surveyed));
  const environment = profiles[0].run.config.name;
  const isEmptyOnBothSides = profiles.every(({ head, base }) => head.members.length + (base?.members.length ?? 0) <= 2);
  const valueFiles = (): string[] => changed.filter((path) => contentOf(path, trees) === "values");
  const blindSpots = [
    ...walked.map((profile) => blindSpotOfProfile(profile, walked)),
    isEmptyOnBothSides ? blindSpotOfEmptyRoot(walked[0], valueFiles()) : undefined,
  ];
  for (const blindSpot of blindSpots) if (blindSpot) ledger.blindSpots.push({ ...blindSpot, environment });
}

function enterProfile(ledger: Ledger, { run, head, base, rendered }: Surveyed): WalkedProfile {
  const renderedOf = new Map<Member, MemberResult>(rendered.map((it) => [it.member, it]));
  const taken = new Map<string, string[]>();
  for (const fleet of base ? [head, base] : [head]) {
    const side = { run, fleet, resultOf: (it: Member) => renderedOf.get(it) ?? fleet.results.get(it.key) };
    enterReaders(ledger, side, taken);
    enterBlindSpots(ledger, side, fleet === head);
  }
  return { run, fleet: head, taken };
}

/** A fleet on one side of the change. */
interface Side {
  readonly run: ProfileRun;
  readonly fleet: Fleet;
  resultOf(member: Member): MemberResult | undefined;
}

/** `taken` gets the paths of each member, by its key. */
function enterReaders({ survey, among, readers }: Ledger, side: Side, taken: Map<string, string[]>): void {
  const { selection, tree } = survey.head;
  for (const member of side.fleet.members) {
    const ofEnvFile = member.kind === "root" ? among(envFileReads(side.run.config, tree)) : [];
    for (const path of [...pathsTakenBy(member, side.resultOf(member), among, tree), ...ofEnvFile]) {
      const ofPath = cached(readers, path, () => []);
      if (selection.has(member)) ofPath.push({ name: member.name, environment: side.run.config.name });
      cached(taken, member.key, () => []).push(path);
    }
  }
}

function enterBlindSpots({ survey, blindSpots }: Ledger, { run, fleet, resultOf }: Side, isHead: boolean): void {
  const { selection, tree } = survey.head;
  const environment = run.config.name;
  const uncovered = uncoveredIn(run, fleet);
  // A parent outside `--app` that does not render may hold Applications that are inside it.
  const unexplored = new Set(fleet.unexplored.map(({ key }) => key));
  for (const member of fleet.members) {
    const blindSpot = blindSpotOf(member, resultOf(member), tree);
    if (!blindSpot || isLeftOut(uncovered, member) || !(selection.has(member) || unexplored.has(member.key))) continue;
    if (isHead) blindSpots.push({ ...blindSpot, environment });
    // What is broken only at the base is shown as new. What the base's unknown Applications read no longer matters.
    else if (!blindSpot.isBroken) blindSpots.push({ ...blindSpot, environment, mayReadAnything: () => false });
  }
}

function reachedBlindSpots({ survey: { changed, trees }, among, readers, blindSpots }: Ledger): Reached[] {
  const isUnread = (path: string): boolean => !readers.has(path) && couldBeDeployed(path, trees);
  const known = blindSpots.map((blindSpot) => (
    { blindSpot, paths: among(blindSpot.reads).filter((path) => !blindSpot.isSampled || isUnread(path)) }
  ));
  const explained = new Set(known.flatMap(({ paths }) => paths));
  const unread = changed.filter((path) => !explained.has(path) && isUnread(path));
  return known.flatMap(({ blindSpot, paths }) => {
    const { name, reason, remedy, environment, mayReadAnything } = blindSpot;
    const all = unread.length > 0 && mayReadAnything() ? [...paths, ...unread] : paths;
    return all.length > 0 ? [{ name, reason, remedy, environment, paths: all }] : [];
  });
}
