// Finds the roots in a folder. A root is a file, folder, kustomization or chart that holds Applications, ApplicationSets or
// generators, and that no other root deploys or uses as a base.

import { formatOnOneLine } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { isApplication, isApplicationSet } from "../../manifest/identity.ts";
import type { PossibleReader } from "../../report/review.ts";
import { childOf } from "../../repository/paths.ts";
import type { Fleet } from "../fleet.ts";
import { isParent, knownFaults, type Member, sourcesIn } from "../member.ts";
import { localReads } from "../member_result.ts";
import { remedyFor } from "../not_previewed.ts";
import type { Preview } from "../preview.ts";
import { deployableProfiles } from "../profiles.ts";
import { filesOfRoot, hasRoot, type RootConfig, type RootTarget } from "../root_config.ts";
import { walkFleet } from "../walk.ts";
import { basesOf, type Candidate, candidatesAmong, fileCandidate, type RootSettings } from "./candidates.ts";
import { scan } from "./scan.ts";
import { nameOfTarget } from "./targets.ts";

export interface Discovered {
  readonly targets: readonly RootTarget[];
  readonly unrendered: readonly UnrenderedRoot[];
}

/** A kustomization or chart that may well be a root, but that cannot be rendered here. Its Applications are not known. */
export interface UnrenderedRoot extends PossibleReader {
  readonly target: RootTarget;
  /** What it reads of the previewed repository. */
  readonly reads: readonly string[];
}

export interface Search {
  readonly settings: RootSettings;
  readonly dir: string;
  /** The files that are worth a look. */
  readonly leads: readonly string[];
}

/** A target with its fleet in each profile. */
interface Walked {
  readonly target: RootTarget;
  readonly fleets: readonly Fleet[];
}

/** A candidate that no earlier one deploys. */
interface Tried {
  readonly candidate: Candidate;
  readonly walked: readonly Walked[];
  /** The files and folders that its fleets deploy. */
  readonly deploys: ReadonlySet<string>;
}

/** `known` are roots that have been found already, in another state of the repository. They are not returned again. */
export async function discoverRoots(
  preview: Preview,
  search: Search,
  known: readonly RootTarget[] = [],
): Promise<Discovered> {
  const { settings, dir, leads } = search;
  const tree = filesOfRoot(preview.tree, settings);
  const candidates = await candidatesAmong(preview, settings, dir, scan(tree, dir, leads));
  const existing = known.filter((target) => hasRoot(preview.tree, { ...settings, target }));
  const ofKnown = await Promise.all(existing.map((target) => walk(preview, { ...settings, target })));
  const deployed = new Set([...ofKnown.flatMap((it) => deployedBy(it, tree.store.root)), ...ofKnown.flatMap(ownPaths)]);
  // A chart that is a root already may have had further environments.
  const knownNames = new Set(known.map(nameOfTarget));
  const isNew = (target: RootTarget): boolean => !knownNames.has(nameOfTarget(target));

  const tried: Tried[] = [];
  for (const whole of candidates) {
    for (const candidate of without(whole, deployed)) {
      const targets = candidate.targets.filter(isNew);
      const results = await tryCandidate(preview, settings, { ...candidate, targets });
      for (const path of results.flatMap(({ deploys }) => [...deploys])) deployed.add(path);
      tried.push(...results);
    }
  }
  return sortOut(preview, settings, withoutThoseDeployedLater(tried));
}

async function walk(preview: Preview, config: RootConfig): Promise<Walked> {
  const runs = await deployableProfiles(preview, config);
  return { target: config.target, fleets: await Promise.all(runs.map((run) => walkFleet(preview, run.config))) };
}

async function tryCandidate(preview: Preview, settings: RootSettings, candidate: Candidate): Promise<Tried[]> {
  const walked = await Promise.all(candidate.targets.map((target) => walk(preview, { ...settings, target })));
  if (candidate.paths.length > 1 && walked.some((it) => isOneArgoCdForEachFile(it, candidate.paths))) {
    const apart = candidate.paths.map((path) => tryCandidate(preview, settings, fileCandidate(path)));
    return (await Promise.all(apart)).flat();
  }
  const repository = filesOfRoot(preview.tree, settings).store.root;
  return [{ candidate, walked, deploys: new Set(walked.flatMap((it) => deployedBy(it, repository))) }];
}

/** Whether a folder's files are for different Argo CDs: each holds an app of apps, or one replaces another's Application. */
function isOneArgoCdForEachFile({ fleets: [{ members, results }] }: Walked, files: readonly string[]): boolean {
  const [root] = members;
  if (root.kind !== "root" || root.deployedBy || results.get(root.key)?.faults.length) return false;
  const children = members.filter((member) => member.kind !== "root").filter(({ parent }) => parent === root);
  const filesInUse = new Set(results.get(root.key)?.resources.map(({ document }) => document.source.file));
  const isAppOfApps = ({ kind, key }: Member): boolean =>
    kind === "application" &&
    (results.get(key)?.resources ?? []).some(({ object }) => isApplication(object) || isApplicationSet(object));
  return children.every(isAppOfApps) || !files.every((file) => filesInUse.has(file));
}

/** The files and folders of a repository that the Applications below a root deploy, or use as bases. */
function deployedBy({ fleets }: Walked, repository: string): string[] {
  const sources = fleets.flatMap(({ members }) => members.filter((it) => it.kind !== "root" && mayHoldRoots(it)))
    .flatMap(sourcesIn).map(({ inputs }) => inputs).filter((inputs) => inputs.repository === repository);
  return sources.flatMap((inputs) => {
    const { kind, path, reads, faults, notPreviewed } = inputs;
    // What cannot be previewed where it is deployed is better previewed as a root.
    if (notPreviewed || (kind === "helm" && faults.length > 0)) return [];
    // A directory source lists its folder, but takes neither a chart nor a kustomization from there.
    return kind === "directory" ? reads.filter((it) => it !== path) : [path, ...reads, ...basesOf(inputs)];
  });
}

/** Only a parent deploys Applications. One that does not load may be a parent too. */
function mayHoldRoots(member: Member): boolean {
  return isParent(member) || knownFaults(member).length > 0;
}

/** The files that a root itself is made of. */
function ownPaths({ fleets }: Walked): string[] {
  const inputs = fleets.flatMap(({ members: [root] }) => sourcesIn(root)).map((source) => source.inputs);
  return inputs.flatMap((it) => it.kind === "helm" ? [] : [...it.reads, ...basesOf(it)]);
}

/** What is left of a candidate. If only some of a folder's files are deployed, each of the others is a candidate. */
function without(candidate: Candidate, deployed: ReadonlySet<string>): Candidate[] {
  const left = candidate.paths.filter((path) => !deployed.has(path));
  return left.length === candidate.paths.length ? [candidate] : left.map(fileCandidate);
}

/** Each candidate that no later one deploys either, with the fleets that have been walked for it. */
function withoutThoseDeployedLater(tried: readonly Tried[]): { target: RootTarget; fleets: readonly Fleet[] }[] {
  const deployed = new Set<string>();
  const kept: Walked[][] = [];
  for (const { candidate, walked, deploys } of tried.toReversed()) {
    const left = without(candidate, deployed);
    kept.unshift(left[0] === candidate ? [...walked] : left.map(({ targets: [target] }) => ({ target, fleets: [] })));
    for (const path of deploys) deployed.add(path);
  }
  return kept.flat();
}

/** Passes over the kustomizations and charts that turn out to hold no Application, and sets aside those that do not render. */
function sortOut(preview: Preview, settings: RootSettings, all: readonly Walked[]): Discovered {
  const targets: RootTarget[] = [];
  const unrendered: UnrenderedRoot[] = [];
  const fruitful = new Set(all.filter(({ fleets }) => !fleets.every(isEmpty)).map(({ target }) => target.path));
  for (const { target, fleets } of all) {
    const isTool = target.kind === "chart" || target.kind === "kustomization";
    const obstacle = isTool ? obstacleTo(preview, { ...settings, target }, fleets[0]) : undefined;
    if (obstacle) {
      const reads = localReads(fleets[0].members[0], undefined);
      unrendered.push({ ...obstacle, name: nameOfTarget(target), target, reads });
    } else if (!isTool || fruitful.has(target.path)) targets.push(target);
  }
  return { targets, unrendered };
}

function isEmpty({ members: [root, ...children], faults }: Fleet): boolean {
  return children.length + faults.length === 0 && !(root.kind === "root" && root.deployedBy);
}

/** Why a kustomization or a chart cannot be rendered, if that is no fault of the repository's. */
function obstacleTo(preview: Preview, config: RootConfig, fleet: Fleet): Omit<PossibleReader, "name"> | undefined {
  const [root, ...children] = fleet.members;
  const result = fleet.results.get(root.key);
  if (result?.notPreviewed) return { reason: result.notPreviewed, remedy: remedyFor(result.bySource[0]) };
  const isEveryChildBroken = children.every((child) => knownFaults(child).length > 0);
  const [fault] = [...fleet.faults, ...isEveryChildBroken ? children.flatMap(knownFaults) : []];
  if (!fault || !expectsValues(preview, config)) return undefined;
  return {
    reason: `the chart does not work with only its own values (${formatOnOneLine(fault)})`,
    remedy: "Give it its value files in a [[preview.root]] table of nyl.toml.",
  };
}

/** A key with nothing below it, or with an empty value. */
const UNSET_VALUE = /^( *)[\w.-]+:[ \t]*(?:""|''|null|~)?[ \t]*(?:#.*)?$(?!\s*\n\1(?: |- ))/m;

/** Whether a chart with no value files of its own leaves values for whoever installs it, such as Terraform. */
function expectsValues({ tree }: Preview, config: RootConfig): boolean {
  const { target } = config;
  if (target.kind !== "chart" || target.valueFiles.length > 0) return false;
  const view = filesOfRoot(tree, config);
  const file = childOf(target.path, "values.yaml");
  return view.kind(file) !== "file" || UNSET_VALUE.test(decodeOutput(view.bytes(file)));
}
