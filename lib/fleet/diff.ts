import { ignoreRulesOf, isIgnored } from "../argocd/ignore_differences.ts";
import { cached, withValueAt } from "../base/data.ts";
import { failIfAny, Failure, formatPlace, mapAllAsync } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { identify, identityKey, type Scope } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
import { PROFILE_VARIABLE } from "../project/variables.ts";
import { compareObjects } from "../report/compare.ts";
import { type Change, type Report, type Section, STATUSES } from "../report/report.ts";
import { overlayStore } from "../repository/overlay.ts";
import type { Changes } from "../repository/store.ts";
import { touchedBy, Tree } from "../repository/tree.ts";
import { brokenReferences } from "./broken_references.ts";
import {
  type AffectedPair,
  compareFleets,
  type Comparison,
  hidesChildren,
  isRedefined,
  type Pair,
  touchesUnknownOfSet,
} from "./compare.ts";
import { coverProfiles, type InProfiles, labelled } from "./coverage.ts";
import { defaultNamespace, type Member, readsOf } from "./member.ts";
import { describeNotPreviewed, describeUnexplored, hasSets, unforeseenIn } from "./not_previewed.ts";
import type { Preview } from "./preview.ts";
import { deployableProfiles, isProfileChosen, profilesAbove } from "./profiles.ts";
import { removalNotes } from "./removal.ts";
import { type Owned, ownedBy, type RenderedMember, renderMembers } from "./render_fleet.ts";
import type { Root } from "./root.ts";
import { scopeInFleet } from "./scope.ts";
import { secretNotes } from "./secrets.ts";
import type { Selection } from "./selection.ts";
import { type Stabilised, stabiliseSides } from "./unstable.ts";

/** One statement of a report. Profiles that agree on a statement share it. */
interface Statement {
  /** The Application that it is about, with its member's key. */
  about?: Pick<Section, "title" | "status" | "reason"> & { key: string };
  change?: Change;
  note?: string;
  warning?: string;
  notCompared?: string;
}

/** What changes on one cluster since a revision, in any profile that the cluster may have. */
export async function diffFleet(
  preview: Preview,
  root: Root,
  changes: Promise<Changes>,
  { revision, summary }: { revision: string; summary: boolean },
): Promise<Report> {
  const { items, profiles, notCovered } = await coverProfiles(await deployableProfiles(preview, root), async (run) => {
    const comparison = await compareFleets(preview, run, changes);
    const warning =
      `${root.envFile?.path} is not in ${revision}, so both sides are rendered with its present variables`;
    const statements = await statementsOf(comparison, revision);
    return { items: [...comparison.isEnvFileNew ? [{ warning }] : [], ...statements], lacks: comparison.lacks };
  }, (statement) => keyOf(statement, summary));
  const texts = (kind: "warning" | "notCompared"): string[] =>
    items.flatMap((it) => it[kind] === undefined ? [] : labelled(it[kind], it.profiles));
  return {
    title: root.envFile?.cluster,
    profiles,
    sections: [...await removedProfiles(preview, root, await changes), ...sectionsOf(items)],
    warnings: texts("warning"),
    notCompared: [...notCovered, ...texts("notCompared")],
  };
}

/** What statements of two profiles have to share to be shown as one. A summary shows no lines. */
function keyOf({ change, ...rest }: Statement, summary: boolean): string {
  return emitJson([rest, change && [change.action, identityKey(change.identity), summary || tellingLines(change)]]);
}

/** The variable by which a generator hands each Application its profile, as added or removed lines. */
const PROFILE_LINES = new RegExp(`^[-+] *- name: ${PROFILE_VARIABLE}\\n[-+] *value: .*\\n`, "m");

/** The lines that change, and where, without the lines around them, which the profile may make something else of. */
function tellingLines({ identity, lines }: Change): string {
  const text = lines.filter((line) => !line.startsWith(" ")).join("\n");
  return identity.kind === "Application" ? text.replace(PROFILE_LINES, "").replace(/^@@.*/gm, "") : text;
}

/** An Application has a section for each set of profiles that its changes hold for. */
function sectionsOf(statements: InProfiles<Statement>[]): Section[] {
  const byApplication = Map.groupBy(statements.filter(({ about }) => about), ({ about }) => about!.key);
  const sections = new Map<string, Section>();
  for (const { about, profiles, change, note } of [...byApplication.values()].flat()) {
    const { title, status, reason } = about!;
    const section = cached(
      sections,
      emitJson([about, profiles]),
      () => ({ title, status, reason, profiles, notes: [], changes: [] }),
    );
    if (change) section.changes.push(change);
    if (note) section.notes.push(note);
  }
  return [...sections.values()].sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
}

/** No render shows that a profile is gone, since none asks for it any more. */
async function removedProfiles(preview: Preview, root: Root, changes: Changes): Promise<Section[]> {
  const [was, is] = [Tree.of(overlayStore(preview.tree.store, changes)), preview.tree].map((it) =>
    profilesAbove(it, root)
  );
  const removed = was && is ? [...was.keys()].filter((name) => !is.has(name)) : [];
  const other = is?.keys().find((name) => name !== DEFAULT_PROFILE);
  if (removed.length === 0 || await isProfileChosen(preview, root, other)) return [];
  return removed.map((name) => (
    {
      title: `profile ${name}`,
      status: "removed",
      notes: ["A cluster that still uses it stops rendering."],
      changes: [],
    }
  ));
}

/** What changes in one profile. Only the affected Applications are rendered. */
async function statementsOf(comparison: Comparison, revision: string): Promise<Statement[]> {
  const { base, head, fleet, baseFaults, clashes, affected } = comparison;
  failIfAny(clashes);
  if (baseFaults.length > 0) {
    throw new Failure(baseFaults.map((fault) => ({ ...fault, message: `at ${revision}: ${fault.message}` })));
  }
  const [earlier, current] = await Promise.all([
    renderMembers(base, affected.flatMap((pair) => pair.before ?? [])),
    renderMembers(head, affected.flatMap((pair) => pair.after ?? [])),
  ]);
  failIfAny(current.flatMap(({ faults }) => faults));

  const scope = await scopeInFleet([...earlier, ...current].flatMap(({ resources }) => resources), head, fleet);
  const [was, is] = [earlier, current].map((members) => new Map(members.map((member) => [member.key, member])));
  const keys = affected.map((pair) => (pair.after ?? pair.before!).key);
  const sides = await Promise.all(keys.map((key) => stabiliseSides([[base, was.get(key)], [head, is.get(key)]])));
  const [present, withSets] = [new Map(fleet.members.map((member) => [member.key, member])), hasSets(fleet)];
  const successors = new Map(affected.flatMap(({ before, after }) => before ? [] : [[sourceOf(after!), after!]]));

  const statements = await mapAllAsync([...affected.entries()], ([index, pair]): Statement[] => {
    const { key, name } = pair.after ?? pair.before!;
    const [old, now] = sides[index];
    const changes = [
      ...ownChanges(pair, head.selection, scope),
      ...isComparable(old, now) ? changesBetween(old, now, scope) : [],
    ];
    const reason = now?.notPreviewed ?? old?.notPreviewed;
    const successor = now ? undefined : successors.get(sourceOf(old!));
    const notes = [
      ...now ? [] : removalNotes(old!, successor, present.get(old!.parent?.key ?? "")),
      ...old?.faults.slice(0, 1).map(({ message }) => `At ${revision} it did not render (${message}).`) ?? [],
      ...!old && reason ? ["It is new."] : [],
      ...moveNotes(pair),
      ...secretNotes(pair),
    ];
    const isUnknown = reason !== undefined && touchesWhatIsNotPreviewed(pair, old, now);
    const gone = successor ? "renamed" : "removed";
    const status = !now ? gone : isUnknown ? "changed, not previewed" : old ? "changed" : "added";
    const about = { key, title: name, status, reason: isUnknown ? reason : undefined } as const;
    const said = [...notes.map((note) => ({ about, note })), ...changes.map((change) => ({ about, change }))];
    const notCompared = [
      ...old && now ? now.unstable.map((it) => `${name}: ${it}.`) : [],
      ...now && !isUnknown ? describeNotPreviewed([now]) : [],
      ...now ? unforeseenIn(now, withSets).map((it) => `${name}: what its ${it} deploys.`) : [],
    ];
    return [
      ...said.length === 0 && status !== "changed" ? [{ about }] : said,
      ...notCompared.map((it) => ({ notCompared: it })),
    ];
  });
  const broken = await brokenReferences(comparison);
  const names = new Set(current.map(({ name }) => name));
  const repeated = fleet.repeated.filter(({ name }) => names.has(name)).map(({ fault }) => fault);
  const untouched = fleet.members.filter((it) => head.selection.has(it) && !is.has(it.key));
  return [
    ...statements.flat(),
    ...[...broken, ...repeated].map((fault) => ({ warning: `${formatPlace(fault)}: ${fault.message}` })),
    ...[...describeNotPreviewed(untouched), ...describeUnexplored(fleet)].map((notCompared) => ({ notCompared })),
  ];
}

/** A change to an Application's own object is its parent's to show. If `--app` leaves the parent out, it is shown here. */
function ownChanges({ before, after }: Pair, selection: Selection, scope: Scope): Change[] {
  if (!before?.application || !after?.application || selection.has(after.parent!)) return [];
  const [was, is] = [before, after].map(({ application, parent }) => {
    const { object } = application!;
    return { object, identity: identify(object, scope, defaultNamespace(parent!))! };
  });
  return compareObjects([was], [is]);
}

function sourcesNotPreviewed(member: RenderedMember | undefined): Member["sources"] {
  return member?.sources.filter((_, index) => member.bySource[index].notPreviewed) ?? [];
}

/** If a source is rendered on one side only, all its objects would seem to be added or removed. */
function isComparable(old: RenderedMember | undefined, now: RenderedMember | undefined): boolean {
  if (now?.applicationSet) return !hidesChildren({ before: old, after: now });
  return !old || !now || (sourcesNotPreviewed(old).length === sourcesNotPreviewed(now).length &&
    (!now.notPreviewed || !isRedefined({ before: old, after: now })));
}

/** Of an Application with several sources, a change may touch only those that are previewed. */
function touchesWhatIsNotPreviewed(pair: AffectedPair, old?: RenderedMember, now?: RenderedMember): boolean {
  if ((now ?? old)!.applicationSet) return touchesUnknownOfSet(pair);
  if (!old || !now || isRedefined(pair) || !isComparable(old, now)) return true;
  const reads = [old, now].flatMap(sourcesNotPreviewed).flatMap((source) => readsOf(source));
  return touchedBy(pair.paths)(reads) !== undefined;
}

function changesBetween(old: Stabilised | undefined, now: Stabilised | undefined, scope: Scope): Change[] {
  // One kind of source writes the namespace into objects where another leaves that to Argo CD.
  const kinds = (member?: Member): string | undefined => member?.sources.map(({ inputs }) => inputs.kind).join();
  const changesKind = old && now && kinds(old) !== kinds(now);
  const objects = (member?: RenderedMember): Owned[] =>
    member ? ownedBy(member, scope).map((it) => changesKind ? inItsNamespace(it) : it) : [];
  const compare = (a?: RenderedMember, b?: RenderedMember): Change[] =>
    compareObjects(...withoutShared(objects(a), objects(b)), {
      isIgnored: ({ object, identity }, field) =>
        isIgnored(ignoreRulesOf(b?.application?.object), object, identity, field) === "yes",
    });
  const changes = compare(old, now);
  if (!old?.again || !now?.again) return changes;
  // A minute that ends between the first renders makes a field look unstable on one side only.
  const same = new Set(ownedBy(now.again, scope).map(({ identity }) => identityKey(identity)));
  for (const { identity } of compare(old.again, now.again)) same.delete(identityKey(identity));
  return changes.filter(({ identity }) => !same.has(identityKey(identity)));
}

function inItsNamespace(owned: Owned): Owned {
  const object = withValueAt(owned.object, ["metadata", "namespace"], owned.identity.namespace || undefined);
  return { ...owned, object: object as KubeObject, verbatim: false };
}

/** A generator hands out the very same objects for the releases that did not change. */
function withoutShared<T extends { object: unknown }>(a: T[], b: T[]): [T[], T[]] {
  const [inA, inB] = [a, b].map((list) => new Set(list.map(({ object }) => object)));
  return [a.filter(({ object }) => !inB.has(object)), b.filter(({ object }) => !inA.has(object))];
}

/** What a renamed Application keeps: its release's file, or else its sources, since many may share one chart. */
function sourceOf({ cluster, inputs, sources, application, applicationSet }: Member): string {
  if (applicationSet) return `${cluster}\0${emitJson(application!.object.spec)}`;
  return `${cluster}\0${inputs.kind === "nyl" ? inputs.path : emitJson(sources.map(({ job }) => job.source))}`;
}

function moveNotes({ before, after }: Pair): string[] {
  if (!before || !after || before.cluster === after.cluster) return [];
  return [`It moves from ${before.cluster} to ${after.cluster}, and leaves its workloads behind.`];
}
