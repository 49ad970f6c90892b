// Finds every Application below a root, and renders as little as it can on the way: only the members whose inputs say
// that they may hold other Applications, or Argo CD's own settings.

import { isInGit } from "../argocd/application_source.ts";
import { destinationOf, HOME_CLUSTER } from "../argocd/clusters.ts";
import { asStored } from "../argocd/deployed_objects.ts";
import type { Installation } from "../argocd/installation.ts";
import { sourceSettingsOf } from "../argocd/source_settings.ts";
import { cached } from "../base/data.ts";
import { fail, type Fault } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { emitJson } from "../manifest/emit.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import type { Resource } from "../manifest/resource.ts";
import { applicationInfo } from "./application.ts";
import { type DeployedSet, setMember } from "./application_set.ts";
import { childrenOf, namespaceOfChildren } from "./children.ts";
import type { ApisByMember } from "./custom_apis.ts";
import type { Fleet } from "./fleet.ts";
import {
  type InstallationAt,
  joinSettings,
  mayConfigureArgoCd,
  mayRegisterClusters,
  overridesFor,
} from "./installation.ts";
import { type Application, type Child, isParent, type Member, type Root, type Sources, sourcesIn } from "./member.ts";
import { type MemberResult, type Rendered, whyNotPreviewed } from "./member_result.ts";
import { remedyForSet } from "./not_previewed.ts";
import type { Preview } from "./preview.ts";
import { renderMember, renderMembers } from "./render.ts";
import { renderLevelAndAhead } from "./render_ahead.ts";
import { jobKey } from "./results.ts";
import { isBlankRoot, otherManifestsOf, rootApplicationIn, rootMember } from "./root.ts";
import { type RootConfig, rootVariables } from "./root_config.ts";
import { Roster } from "./roster.ts";
import { deploysRoot, haveSameObjects } from "./self_managing.ts";
import { withExtras } from "./source_jobs.ts";
import {
  expandsAlike,
  type Gathering,
  installationOfChild,
  installationsWith,
  keepPlugins,
  knownSettings,
  noteSettings,
  type SettingsByMember,
  suits,
} from "./walk_settings.ts";

/** What only rendering the whole fleet shows. */
export interface Revealed {
  /** The keys of members that hold Applications or settings, although their inputs give no sign of that. */
  readonly holders: ReadonlySet<string>;
  readonly customApis: ApisByMember;
}

export const NOTHING_REVEALED: Revealed = { holders: new Set(), customApis: new Map() };

/** What a walk has to know from its start, but can learn only on its way. If it was wrong, the walk is made again. */
interface Assumptions {
  readonly root: Root;
  /** Those that the walk before this one found. Undefined in the first walk. */
  readonly settings: SettingsByMember | undefined;
  readonly revealed: Revealed;
}

/** One walk in progress. */
interface Walk {
  readonly preview: Preview;
  readonly config: RootConfig;
  readonly assumed: Assumptions;
  readonly roster: Roster;
  readonly results: Map<string, MemberResult>;
  readonly faults: Fault[];
  readonly unexplored: Member[];
  readonly settings: Gathering;
  /** The installations whose settings the walk gives to its jobs. Undefined in the first walk. */
  readonly assumedAt: InstallationAt | undefined;
  /** The sets that have been met. Each is expanded as late as possible, when the cluster Secrets are known. */
  readonly waitingSets: DeployedSet[];
  /** The installation with which each set was expanded. */
  readonly expandedWith: { set: Child; installation: Installation }[];
  /** The root Application, if the root is the file in which that is written. */
  writtenRootApplication?: Resource;
  /** The Application that deploys the root itself. */
  manager?: Application;
}

/** The fleet of a root. It is walked once for each state of the repository, however many steps of a command ask for it. */
export function walkFleet(preview: Preview, config: RootConfig, revealed: Revealed = NOTHING_REVEALED): Promise<Fleet> {
  const { target, elsewhere, envFile, clusterSecrets, samples } = config;
  const given = [rootVariables(config), envFile?.cluster, clusterSecrets.map((it) => it.object), samples];
  const key = emitJson([target, elsewhere?.tree.store.root, given, [...revealed.holders], [...revealed.customApis]]);
  return cached(preview.fleets, key, () => walkUntilSettled(preview, config, revealed));
}

async function walkUntilSettled(preview: Preview, config: RootConfig, revealed: Revealed): Promise<Fleet> {
  const first = await withRootExtras(preview, await rootMember(preview, config), undefined);
  let assumed: Assumptions = { root: first, settings: undefined, revealed };
  for (let count = 0; count < LIMITS.fleetWalks; count++) {
    const walk = await walkOnce(preview, config, assumed);
    const root = await finalRoot(walk);
    const rendered = { ...await renderMember(preview, root), member: root };
    const { settings } = walk;
    noteSettings(settings, rendered);
    keepPlugins(settings, walk.results);
    const installationAt = installationsWith(settings, joinSettings(settings.found.values()));
    const corrected = await withRootExtras(preview, await correctedRoot(walk), homeOf(walk, installationAt));
    if (corrected === assumed.root && settingsHeld(walk, installationAt)) {
      return fleetOf(walk, rendered, installationAt);
    }
    assumed = { root: corrected, settings: settings.found, revealed };
  }
  fail("the fleet's Applications keep changing the cluster Secrets or settings that they depend on", {
    file: config.target.path,
  });
}

async function walkOnce(preview: Preview, config: RootConfig, assumed: Assumptions): Promise<Walk> {
  const { overrides, faults } = overridesFor(preview.headTree, config);
  const settings: Gathering = {
    found: new Map(),
    earlier: assumed.settings,
    given: config.clusterSecrets,
    overrides,
    hasPlaceholders: preview.modes.placeholders ?? false,
  };
  const walk: Walk = {
    preview,
    config,
    assumed,
    roster: new Roster(),
    results: new Map(),
    // A root that nyl renders reports those itself.
    faults: assumed.root.sources[0].inputs.faults.length > 0 ? [] : faults,
    unexplored: [],
    settings,
    assumedAt: assumed.settings && installationsWith(settings, joinSettings(assumed.settings.values())),
    waitingSets: [],
    expandedWith: [],
  };
  for (let level: Member[] = [assumed.root]; level.length > 0; level = await nextLevel(walk)) {
    const rendered = await renderLevel(walk, level);
    for (const member of rendered) noteSettings(settings, member);
    const knownAt = installationsWith(settings, knownSettings(settings));
    for (const member of rendered) await visit(walk, member, knownAt);
    preview.session.log.progress(`Found ${walk.roster.members.length} Applications`);
  }
  return walk;
}

function unvisitedIn({ roster, results }: Walk): Child[] {
  return roster.members.filter(({ key }) => !results.has(key));
}

function renderLevel(walk: Walk, level: readonly Member[]): Promise<Rendered[]> {
  const { preview } = walk;
  if (!preview.rendersAll) return renderMembers(preview, level);
  const inLevel = new Set(level);
  const later = unvisitedIn(walk).filter((it) => !inLevel.has(it) && preview.selection.has(it));
  return renderLevelAndAhead(preview, level, later);
}

/** The members to render next: the parents, then those that may configure Argo CD, and only then the sets. */
async function nextLevel(walk: Walk): Promise<Member[]> {
  const { assumed } = walk;
  const unvisited = unvisitedIn(walk);
  const parents = unvisited.filter((it) => isParent(it) || assumed.revealed.holders.has(it.key));
  if (parents.length > 0) return parents;
  const holders = unvisited.filter((it) => mayConfigureArgoCd(it) || assumed.settings?.has(it.key));
  return holders.length > 0 ? holders : await expandWaitingSets(walk);
}

function hasMetSets({ waitingSets, expandedWith }: Walk): boolean {
  return waitingSets.length + expandedWith.length > 0;
}

/** Takes note of a member's faults, and of the Applications and sets that it deploys. */
async function visit(walk: Walk, rendered: Rendered, knownAt: InstallationAt): Promise<void> {
  const { member, resources } = rendered;
  walk.results.set(member.key, rendered);
  noteFaults(walk, rendered);
  if (member.kind !== "set") {
    for (const resource of resources) {
      if (isApplicationSet(resource.object)) walk.waitingSets.push({ parent: member, resource });
    }
  }
  if (resources.some(({ object }) => isApplication(object))) await addApplications(walk, rendered, knownAt);
}

function noteFaults(walk: Walk, { member, faults, notPreviewed }: Rendered): void {
  const { preview, config } = walk;
  if (member.kind === "root") {
    const file = config.target.path;
    if (member.sources[0].inputs.faults.length === 0 && isBlankRoot(preview.tree, config)) {
      const hint = "Name the file with the generators, or the one with the root Application.";
      walk.faults.push({ file, message: "is empty, so there is no fleet to follow", hint });
    }
    // One root among many that is out of reach is not previewed, as an Application would be.
    if (notPreviewed && config.isArgument) walk.faults.push({ file, message: notPreviewed });
  }
  // Cluster Secrets that are missing hide Applications only from a set.
  if (faults.length === 0 || !(isParent(member) || (hasMetSets(walk) && mayRegisterClusters(member)))) return;
  if (member.kind === "root" || preview.selection.has(member)) faults.forEach((it) => walk.faults.push(it));
  else walk.unexplored.push(member);
}

async function addApplications(walk: Walk, parent: Rendered, knownAt: InstallationAt): Promise<void> {
  const { preview, config, assumed, assumedAt, roster } = walk;
  const { member, resources } = parent;
  if (member.kind === "root") {
    const written = resources.filter(({ object }) => isApplication(object));
    walk.writtenRootApplication = rootApplicationIn(member.sources[0].inputs, written);
  }
  const { applications, faults } = await childrenOf(preview, parent, {
    destinationOf: (object, namespace) =>
      destinationOf(object, member.cluster, knownAt(member.cluster, namespace).clusters),
    customApisFor: (key) => assumed.revealed.customApis.get(key),
    settingsFor: (namespace) => assumedAt && sourceSettingsOf(assumedAt(member.cluster, namespace)),
    variablesFor: (resource) => resource === walk.writtenRootApplication ? rootVariables(config) : undefined,
  });
  faults.forEach((it) => walk.faults.push(it));

  for (const application of applications) {
    if (application.key === walk.manager?.key) continue;
    const mayBeManager = !walk.manager && application.sources[0].inputs.path === config.target.path;
    if (mayBeManager && await deploysRoot(preview, application, assumed.root, config.target)) {
      walk.manager = application;
    } else roster.add(application);
  }
}

async function expandWaitingSets(walk: Walk): Promise<Child[]> {
  if (walk.waitingSets.length === 0) return [];
  const settings = knownSettings(walk.settings);
  const knownAt = installationsWith(walk.settings, settings);
  const sets = await Promise.all(
    walk.waitingSets.splice(0).map(async (deployed) => {
      const { parent, resource } = deployed;
      const { namespace } = applicationInfo(resource.object, namespaceOfChildren(parent));
      const installation = knownAt(parent.cluster, namespace);
      const set = await setMember(walk.preview, deployed, installation, settings, walk.config.samples);
      walk.expandedWith.push({ set, installation });
      return set;
    }),
  );
  return sets.flatMap((set) => walk.roster.add(set) ?? []);
}

/** The Argo CD that the root belongs to, which is that of its own Application, or else of the first that it deploys. */
function homeOf({ manager, roster }: Walk, installationAt: InstallationAt): Installation {
  return installationAt(HOME_CLUSTER, (manager ?? roster.members[0])?.namespace ?? "");
}

/** Whether the sets, destinations and jobs would be the same with all the settings that the walk has found by its end. */
function settingsHeld({ expandedWith, roster }: Walk, installationAt: InstallationAt): boolean {
  const finalFor = (child: Child): Installation => installationOfChild(child, installationAt);
  return expandedWith.every(({ set, installation }) => expandsAlike(installation, finalFor(set))) &&
    roster.members.every((it) => it.kind === "set" || suits(it, finalFor(it)));
}

/** The root with the settings and the helm that its source depends on. It is the same root if it has those already. */
async function withRootExtras(preview: Preview, root: Root, home: Installation | undefined): Promise<Root> {
  const [source, ...others] = root.sources;
  const settings = home && sourceSettingsOf(home);
  const job = withExtras(source, { settings, helm: preview.helm });
  if (jobKey(job) === jobKey(source.job)) return root;
  return { ...root, sources: [{ ...source, job, inputs: await preview.results.inputsOf(job) }, ...others] };
}

/** The root's own Application may give its chart values, or its kustomization patches. Argo CD renders it with those. */
function sourcesOfManager({ manager, config }: Walk): Sources | undefined {
  return config.target.kind === "chart" || config.target.kind === "kustomization" ? manager?.sources : undefined;
}

/** The root that the walk should have started from. */
async function correctedRoot(walk: Walk): Promise<Root> {
  const { preview } = walk;
  const root = withApplier(walk);
  const sources = sourcesOfManager(walk);
  if (!sources) return root;
  const managed = { ...root, sources };
  return haveSameObjects(await renderMember(preview, root), await renderMember(preview, managed)) ? root : managed;
}

/** The root with the Application that deploys it, if that one's way of applying changes any of the root's children. */
function withApplier({ assumed: { root }, manager, roster }: Walk): Root {
  if (!manager || root.deployedBy) return root;
  const isChanged = ({ parent, resource: { object } }: Child): boolean =>
    parent.kind === "root" && asStored(object, manager.resource.object) !== object;
  return roster.members.some(isChanged) ? { ...root, deployedBy: manager.resource } : root;
}

function fleetOf(walk: Walk, { member, ...result }: Rendered<Root>, installationAt: InstallationAt): Fleet {
  const { preview, roster, settings, faults, unexplored } = walk;
  const installation = homeOf(walk, installationAt);
  const root = { ...member, installation };
  const results = new Map(walk.results).set(root.key, result);
  preview.selection.has(root);
  preview.origins.hasGitSources ||= roster.members.some((it) => sourcesIn(it).some(({ job }) => isInGit(job.source)));
  const unexpanded = roster.members.filter((it) => it.kind === "set").find((it) => whyNotPreviewed(it, undefined));
  preview.origins.remedyForSet ??= unexpanded && `${unexpanded.name} is not expanded. ${remedyForSet(unexpanded)}`;
  const members = below(root, roster.members, installationAt);
  const settingsFiles = joinSettings(settings.found.values()).found.flatMap(({ files }) => files)
    .concat(settings.overrides?.origin ?? []);
  return { members, installation, settingsFiles, results, faults, unexplored, duplicates: roster.duplicates };
}

/** The root goes by the name of the Application that deploys it. An underscore keeps it apart from a namesake. */
async function finalRoot(walk: Walk): Promise<Root> {
  const { preview, config, assumed, roster, manager } = walk;
  const name = manager?.name ?? assumed.root.name;
  const sources = sourcesOfManager(walk) ?? assumed.root.sources;
  return {
    ...assumed.root,
    name: roster.members.some((it) => it.name === name) ? `_${name}` : name,
    sources: [...sources, ...await otherManifestsOf(preview, config, roster.members)],
    deployedBy: manager?.resource,
    holdsRootApplication: walk.writtenRootApplication !== undefined,
  };
}

/** The root, and a copy of each member that has its Argo CD, and whose line of parents ends in the root. */
function below(root: Root, children: readonly Child[], installationAt: InstallationAt): Member[] {
  const members = new Map<string, Member>([[root.key, root]]);
  for (const child of children) {
    const installation = installationOfChild(child, installationAt);
    members.set(child.key, { ...child, installation, parent: members.get(child.parent.key) } as Child);
  }
  return [...members.values()];
}
