// Finds every Application below a root, and renders as little as it can on the way: only the members whose inputs say
// that they may hold other Applications, or Argo CD's own settings.

import { isInGit } from "../argocd/application_source.ts";
import { type Destination, destinationOf, HOME_CLUSTER } from "../argocd/clusters.ts";
import type { Installation } from "../argocd/installation.ts";
import { cached } from "../base/data.ts";
import { fail, type Fault } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { emitJson } from "../manifest/emit.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import type { Resource } from "../manifest/resource.ts";
import { type DeployedSet, setMember } from "./application_set.ts";
import { childrenOf } from "./children.ts";
import type { Fleet } from "./fleet.ts";
import { installationOn, mayConfigureArgoCd, type Setting, settingsIn } from "./installation.ts";
import { type Application, type Child, isParent, type Member, type Root, type Sources, sourcesIn } from "./member.ts";
import type { MemberResult, Rendered } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import { renderMember, renderMembers } from "./render.ts";
import { isBlankRoot, otherManifestsOf, rootApplicationIn, rootMember } from "./root.ts";
import { type RootConfig, rootVariables } from "./root_config.ts";
import { Roster } from "./roster.ts";
import { deploysRoot, haveSameObjects } from "./self_managing.ts";

/** What a walk has to know from its start, but can learn only on its way. If it was wrong, the walk is made again. */
interface Assumptions {
  readonly root: Root;
  readonly settings: readonly Setting[];
  /** The keys of members that hold Applications or settings, although their inputs give no sign of that. */
  readonly revealed: ReadonlySet<string>;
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
  readonly settings: { found: Setting[]; gaps: string[] };
  /** The sets that have been met. Each is expanded as late as possible, when the cluster Secrets are known. */
  readonly waitingSets: DeployedSet[];
  /** The installation with which each set was expanded. */
  readonly expandedWith: { cluster: Destination; installation: Installation }[];
  /** The root Application, if the root is the file in which that is written. */
  writtenRootApplication?: Resource;
  /** The Application that deploys the root itself. */
  manager?: Application;
}

/** The fleet of a root. It is walked once for each state of the repository, however many steps of a command ask for it. */
export function walkFleet(preview: Preview, config: RootConfig, revealed: readonly string[] = []): Promise<Fleet> {
  const { target, envFile, name, clusterSecrets } = config;
  const key = emitJson([
    target,
    rootVariables(config),
    envFile && name,
    clusterSecrets.map((it) => it.object),
    revealed,
  ]);
  return cached(preview.fleets, key, () => walkUntilSettled(preview, config, new Set(revealed)));
}

async function walkUntilSettled(preview: Preview, config: RootConfig, revealed: ReadonlySet<string>): Promise<Fleet> {
  let assumed: Assumptions = { root: await rootMember(preview, config), settings: [], revealed };
  for (let count = 0; count < LIMITS.fleetWalks; count++) {
    const walk = await walkOnce(preview, config, assumed);
    const root = await correctedRoot(walk);
    if (root === assumed.root && settingsHeld(walk)) return await fleetOf(walk);
    assumed = { root, settings: walk.settings.found, revealed };
  }
  fail("the Applications of ApplicationSets keep changing the cluster Secrets that the sets depend on", {
    file: config.target.path,
  });
}

async function walkOnce(preview: Preview, config: RootConfig, assumed: Assumptions): Promise<Walk> {
  const walk: Walk = {
    preview,
    config,
    assumed,
    roster: new Roster(),
    results: new Map(),
    faults: [],
    unexplored: [],
    settings: { found: [], gaps: [] },
    waitingSets: [],
    expandedWith: [],
  };
  for (let level: Member[] = [assumed.root]; level.length > 0; level = await nextLevel(walk)) {
    for (const rendered of await renderMembers(preview, level)) await visit(walk, rendered);
    preview.session.log.progress(`Found ${walk.roster.members.length} Applications`);
  }
  return walk;
}

/** The members to render next: the parents, then those that may hold cluster Secrets, and only then the sets. */
async function nextLevel(walk: Walk): Promise<Member[]> {
  const { roster, results, assumed } = walk;
  const unvisited = roster.members.filter(({ key }) => !results.has(key));
  const parents = unvisited.filter((it) => isParent(it) || assumed.revealed.has(it.key));
  if (parents.length > 0) return parents;
  const holders = needsClusterSecrets(walk) ? unvisited.filter(mayConfigureArgoCd) : [];
  return holders.length > 0 ? holders : await expandWaitingSets(walk);
}

function needsClusterSecrets(walk: Walk): boolean {
  return hasMetSets(walk) || walk.roster.members.some(({ cluster }) => cluster !== HOME_CLUSTER);
}

function hasMetSets({ waitingSets, expandedWith }: Walk): boolean {
  return waitingSets.length + expandedWith.length > 0;
}

/** Takes note of all that a member deploys. */
async function visit(walk: Walk, rendered: Rendered): Promise<void> {
  const { preview, config, settings } = walk;
  const { member, resources } = rendered;
  walk.results.set(member.key, rendered);
  noteFaults(walk, rendered);

  const { found, gaps } = settingsIn(rendered, config.clusterSecrets, preview.modes.placeholders ?? false);
  settings.found.push(...found);
  settings.gaps.push(...gaps);
  if (member.kind !== "set") {
    for (const resource of resources) {
      if (isApplicationSet(resource.object)) walk.waitingSets.push({ parent: member, resource });
    }
  }
  if (resources.some(({ object }) => isApplication(object))) await addApplications(walk, rendered);
}

function noteFaults(walk: Walk, { member, faults, notPreviewed }: Rendered): void {
  const { preview, config } = walk;
  if (member.kind === "root") {
    const file = config.target.path;
    if (member.sources[0].inputs.faults.length === 0 && isBlankRoot(preview.tree, config)) {
      const hint = "Name the file with the generators, or the one with the root Application.";
      walk.faults.push({ file, message: "is empty, so there is no fleet to follow", hint });
    }
    if (notPreviewed) walk.faults.push({ file, message: notPreviewed });
  }
  // Cluster Secrets that are missing hide Applications only from a set.
  if (faults.length === 0 || !(isParent(member) || hasMetSets(walk))) return;
  if (member.kind === "root" || preview.selection.has(member)) faults.forEach((it) => walk.faults.push(it));
  else walk.unexplored.push(member);
}

async function addApplications(walk: Walk, parent: Rendered): Promise<void> {
  const { preview, config, assumed, roster } = walk;
  const { member, resources } = parent;
  if (member.kind === "root") {
    const written = resources.filter(({ object }) => isApplication(object));
    walk.writtenRootApplication = rootApplicationIn(member.sources[0].inputs, written);
  }
  const { clusters } = knownInstallation(walk, member.cluster);
  const { applications, faults } = await childrenOf(preview, parent, {
    destinationOf: (object) => destinationOf(object, member.cluster, clusters),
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
  const settings = { found: knownSettings(walk), gaps: walk.settings.gaps };
  const sets = await Promise.all(
    walk.waitingSets.splice(0).map((set) => {
      const { cluster } = set.parent;
      const installation = knownInstallation(walk, cluster);
      walk.expandedWith.push({ cluster, installation });
      return setMember(walk.preview, set, installation, settings);
    }),
  );
  return sets.flatMap((set) => walk.roster.add(set) ?? []);
}

function knownSettings({ assumed, settings }: Walk): Setting[] {
  return [...assumed.settings, ...settings.found];
}

function knownInstallation(walk: Walk, cluster: Destination): Installation {
  return installationOn(cluster, knownSettings(walk), walk.config.clusterSecrets);
}

/** Whether the sets and the destinations would be the same with all the settings that the walk has found by its end. */
function settingsHeld({ config, settings, assumed, expandedWith, roster }: Walk): boolean {
  if (settings.found.length + assumed.settings.length === 0) return true;
  const installations = new Map<string, Installation>();
  const finalOn = (cluster: Destination): Installation =>
    cached(installations, cluster.id, () => installationOn(cluster, settings.found, config.clusterSecrets));
  const keepsDestination = ({ resource, parent, cluster }: Child): boolean =>
    destinationOf(resource.object, parent.cluster, finalOn(parent.cluster).clusters).id === cluster.id;
  return expandedWith.every(({ cluster, installation }) => emitJson(installation) === emitJson(finalOn(cluster))) &&
    roster.members.every((it) => it.kind === "set" || keepsDestination(it));
}

/** The root's own Application may give its chart values, or its kustomization patches. Argo CD renders it with those. */
function sourcesOfManager({ manager, config }: Walk): Sources | undefined {
  return config.target.kind === "chart" || config.target.kind === "kustomization" ? manager?.sources : undefined;
}

/** The root that the walk should have started from. */
async function correctedRoot(walk: Walk): Promise<Root> {
  const { preview, assumed: { root } } = walk;
  const sources = sourcesOfManager(walk);
  if (!sources) return root;
  const managed = { ...root, sources };
  return haveSameObjects(await renderMember(preview, root), await renderMember(preview, managed)) ? root : managed;
}

async function fleetOf(walk: Walk): Promise<Fleet> {
  const { preview, roster, faults, unexplored } = walk;
  const root = await finalRoot(walk);
  const results = new Map(walk.results).set(root.key, await renderMember(preview, root));
  preview.selection.has(root);
  preview.origins.hasGitSources ||= roster.members.some((it) => sourcesIn(it).some(({ job }) => isInGit(job.source)));
  return { members: below(root, roster.members), results, faults, unexplored, duplicates: roster.duplicates };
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

/** The root, and a copy of each member whose line of parents ends in it. */
function below(root: Root, children: readonly Child[]): Member[] {
  const members = new Map<string, Member>([[root.key, root]]);
  for (const child of children) members.set(child.key, { ...child, parent: members.get(child.parent.key) } as Child);
  return [...members.values()];
}
