import { watchOnlyObstacle } from "../../argocd/version.ts";
import { type Fault, formatFault, formatPlace } from "../../base/fault.ts";
import { formatIdentity, isApplication, isApplicationSet } from "../../manifest/identity.ts";
import { type KubeObject, placeOf } from "../../manifest/resource.ts";
import type { Changes } from "../../repository/store.ts";
import { brokenReferences } from "../broken_references.ts";
import { compareFleets, type Comparison } from "../compare.ts";
import { isMereLack, notCovered } from "../coverage.ts";
import type { MemberResult } from "../member.ts";
import { describeUnexplored, hasSets, unforeseenIn } from "../not_previewed.ts";
import type { Preview } from "../preview.ts";
import type { ProfileRun } from "../profiles.ts";
import { keyInFleet, type Owned, ownedBy, type RenderedMember, renderMembers, scopeIn } from "../render_fleet.ts";
import { type Root, rootFolder } from "../root.ts";
import { rendererOf, walkWholeFleet } from "../summaries.ts";
import { faultsOfFleet, type Fleet, walkFleet } from "../walk.ts";
import { errors, type Finding, foundIn, warnings } from "./finding.ts";
import { OWN_FINDINGS, type OwnFindings } from "./own_findings.ts";
import { placeAnnotationFindings } from "./path_annotation.ts";
import { CustomKindCheck } from "./schemas.ts";
import { misspeltReleases, strayManifests } from "./stray_manifests.ts";
import { Waivers } from "./waivers.ts";

export interface Checked {
  findings: Finding[];
  /** How many, the root included. One that is on several clusters counts once. */
  applications: number;
  /** How many findings nyl.toml waives. They are not among `findings`. */
  waived: number;
  /** For each kind that has no schema, how many objects went unchecked. */
  withoutSchema: Record<string, number>;
}

export interface CheckOptions {
  /** With these, deletions are checked too. */
  changes?: Changes;
  /** CRDs that the clusters have, beyond those that the fleet deploys. */
  definitions: KubeObject[];
}

/** Everything that is wrong with a fleet, on each of some clusters in each of its profiles. */
export async function checkFleets(
  preview: Preview,
  clusters: readonly ProfileRun[][],
  { changes, definitions }: CheckOptions,
): Promise<Checked> {
  // This refuses a version that cannot be read, once and whether or not any Application has a path annotation.
  await watchOnlyObstacle(preview.session, false);
  const found = new Map<string, Finding & { only: string[] }>();
  const fleets: Fleet[] = [];
  const customKinds = new CustomKindCheck(preview, definitions);
  const waivers = new Waivers(preview.tree, rootFolder(clusters[0][0].root));
  for (const runs of clusters) {
    const byRun = new Map<ProfileRun, Finding[]>();
    for (const run of runs) {
      // The comparison comes first, since its results are kept and the whole walk can use them.
      const comparison = changes && (await walkFleet(preview, run.root)).faults.length === 0
        ? await compareFleets(preview, run, Promise.resolve(changes))
        : undefined;
      const deletions = comparison ? await checkDeletions(comparison) : [];
      const { fleet, members, own } = await renderAndCheckEach(preview, run.root);
      fleets.push(fleet);
      const findings = [
        ...checkFleet(preview, fleet, members, own),
        ...own.flatMap(([member, { ofSchemas }]) => foundIn(member, ofSchemas)),
        ...customKinds.check(members),
        ...notPreviewed(preview, fleet, comparison),
        ...deletions,
      ];
      byRun.set(run, [...waivers.faults, ...waivers.apply(findings, members)]);
    }
    for (const [{ root, profile }, findings] of withLacksAsWarnings(byRun)) {
      const name = [root.envFile?.cluster, profile].filter((it) => it !== undefined).join("/");
      for (const finding of findings) {
        const key = formatFault(finding);
        found.set(key, {
          ...finding,
          application: undefined,
          only: [...new Set([...found.get(key)?.only ?? [], name])],
        });
      }
    }
  }
  const findings = [...found.values()].map((it) => it.only.length < fleets.length ? it : { ...it, only: undefined });
  const members = fleets.flatMap((fleet) => fleet.members);
  // A file may be included on some clusters only.
  const unread = preview.selection.isLimited || fleets.some(({ faults }) => faults.length > 0) ? [] : [
    ...warnings("not-included", strayManifests(preview.tree, members)),
    ...warnings("not-selected", misspeltReleases(preview.tree, members)),
  ];
  return {
    findings: [...findings, ...waivers.apply(unread, members)],
    applications:
      new Set(members.filter((it) => !it.applicationSet && preview.selection.has(it)).map(({ key }) => key)).size,
    waived: waivers.count,
    withoutSchema: customKinds.withoutSchema(),
  };
}

/** The members in which something is found on their own, and what. */
type FindingsByMember = [RenderedMember, OwnFindings][];

/** `members` are the selected ones. */
async function renderAndCheckEach(
  preview: Preview,
  root: Root,
): Promise<{ fleet: Fleet; members: RenderedMember[]; own: FindingsByMember }> {
  const found = new Map<MemberResult | undefined, OwnFindings | undefined>();
  const fleet = await walkWholeFleet(preview, root, OWN_FINDINGS, ({ result }, own) => found.set(result, own));
  const members = await renderMembers(preview, fleet.members.filter((it) => preview.selection.has(it)));
  await Promise.all(
    members.filter(({ result }) => !found.has(result)).map(async (parent) => {
      const own = await OWN_FINDINGS.summarise(parent, OWN_FINDINGS.factsOf(parent), rendererOf(preview, parent));
      found.set(parent.result, own);
    }),
  );
  return { fleet, members, own: members.filter((it) => found.get(it.result)).map((it) => [it, found.get(it.result)!]) };
}

/** What one profile lacks, a cluster may bring. A name that is undefined in every profile stays an error. */
function withLacksAsWarnings(byRun: Map<ProfileRun, Finding[]>): [ProfileRun, Finding[]][] {
  const keyOf = (it: Finding): string => formatFault({ ...it, hint: undefined });
  const everywhere = [...byRun.values()].map((it) => new Set(it.map(keyOf))).reduce((a, b) => a.intersection(b));
  return [...byRun].map(([run, findings]) => {
    const { lacks, others = [] } = Object.groupBy(
      findings,
      (it) => it.rule === "render" && isMereLack(run, it) && !everywhere.has(keyOf(it)) ? "lacks" : "others",
    );
    return [run, [...others, ...warnings("profile-not-covered", lacks ? [notCovered(run, lacks)] : [])]];
  });
}

function checkFleet(preview: Preview, fleet: Fleet, members: RenderedMember[], own: FindingsByMember): Finding[] {
  const sound = members.filter(({ faults }) => faults.length === 0);
  const ofFleet = new Set(faultsOfFleet(fleet, preview.selection));
  const withSets = hasSets(fleet);
  const unwanted = fleet.events
    .filter((it) => it.unwanted && preview.selection.has({ name: it.subject }))
    .map(({ file, subject, message }) => ({ file, message: `an override of ${subject} is ignored: ${message}` }));
  return [
    ...errors("render", [...ofFleet.difference(new Set(members.flatMap(({ faults }) => faults)))]),
    ...members.flatMap((member) => foundIn(member, errors("render", member.faults))),
    ...own.flatMap(([member, { ofSecondRender }]) => foundIn(member, ofSecondRender)),
    ...errors("owned-twice", ownedTwice(sound)),
    ...placeAnnotationFindings(
      own.flatMap(([member, { ofAnnotation }]) => ofAnnotation ? [[member, ofAnnotation]] : []),
    ),
    ...errors("unforeseen-application", sound.flatMap((member) => unforeseen(member, withSets))),
    ...warnings("ignored-override", unwanted),
    ...sound.flatMap((member) => foundIn(member, member.warnings.flatMap((it) => warnings(it.rule, [it])))),
  ];
}

/** Each is named. It is a warning too, unless a comparison shows that the change does not touch it. */
function notPreviewed({ selection }: Preview, fleet: Fleet, comparison: Comparison | undefined): Finding[] {
  const touched = comparison && new Set(comparison.affected.map(({ after }) => after?.key));
  const named = fleet.members.filter((it) => it.application && it.result?.notPreviewed && selection.has(it));
  return [
    ...named.map(({ key, name, application, result }): Finding => ({
      ...placeOf(application!),
      message: `${name} is not previewed: ${result!.notPreviewed}`,
      severity: touched?.has(key) === false ? "notice" : "warning",
      rule: "not-previewed",
      application: name,
    })),
    ...describeUnexplored(fleet).map((message): Finding => ({ message, severity: "notice", rule: "not-previewed" })),
  ];
}

/** Such an Application is checked here, but `diff` and `affected` render only what a change touches. */
function unforeseen(member: RenderedMember, withSets: boolean): Fault[] {
  const hint = member.inputs.kind === "nyl"
    ? 'List spec.inputs in the NylRelease, if only as ["."], and they will render this release to find it.'
    : "Spell out argoproj.io and Application in the source's values, if only in a comment, and they will look for it.";
  return unforeseenIn(member, withSets).map((name) => ({
    ...placeOf(member.application!),
    message: `diff and affected cannot follow the ${name}, which only rendering ${member.name} shows`,
    hint,
  }));
}

async function checkDeletions(comparison: Comparison): Promise<Finding[]> {
  // No error, or the change that mends a broken base could not be merged.
  const unchecked = comparison.baseFaults.map(({ file, message }) => (
    { file, message: `deletions cannot be checked below this file, which did not render at the base: ${message}` }
  ));
  const broken = await brokenReferences(comparison);
  return [...errors("still-referenced", broken), ...warnings("base", unchecked)];
}

function ownedTwice(members: RenderedMember[]): Fault[] {
  const scope = scopeIn(members);
  const seen = new Map<string, Owned>();
  return members.flatMap((member) =>
    ownedBy(member, scope).flatMap((owned): Fault[] => {
      // The walk has dealt with an Application that manages itself or stands twice.
      if (isApplication(owned.object) || isApplicationSet(owned.object)) return [];
      const key = keyInFleet(owned);
      const first = seen.get(key);
      if (!first && !key.endsWith("*")) seen.set(key, owned);
      if (!first) return [];
      return [{
        ...placeOf(owned),
        message: `${formatIdentity(owned.identity)} belongs to both ${owned.owner.name} and ${first.owner.name} ` +
          `(${formatPlace(placeOf(first))})`,
        hint: "They would undo each other's syncs, and pruning one takes it from both. Keep it in one.",
      }];
    })
  );
}
