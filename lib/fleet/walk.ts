import { isInGit, LOCAL_CLUSTER, namesNyl } from "../argocd/application_source.ts";
import { isSetting } from "../argocd/plugin.ts";
import { cached } from "../base/data.ts";
import { fail, type Fault, formatPlace } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { emitJson } from "../manifest/emit.ts";
import { isApplication, sameType } from "../manifest/identity.ts";
import { metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import type { Event } from "../project/notes.ts";
import { isCovered } from "../repository/paths.ts";
import { sourcesOf } from "./application.ts";
import { ApplicationSets } from "./application_sets.ts";
import { childrenOf } from "./children.ts";
import { isParent, type Member, type MemberResult, renderMember, whyNotPreviewed } from "./member.ts";
import type { Preview } from "./preview.ts";
import { applicationsIn, isBlankRoot, isRootApplicationFile, type Root, rootJob, rootVariables } from "./root.ts";
import type { Selection } from "./selection.ts";

export interface Fleet {
  /** The root first, and each parent before its children. */
  members: Member[];
  /** What keeps the list of members from being complete. A member's own faults are in its result. */
  faults: Fault[];
  /** Each later definition of an Application's name. One that differs from the earlier ones is followed too. */
  repeated: { key: string; name: string; fault: Fault }[];
  /** The Applications outside `--app` that may hold others, and did not render. */
  unexplored: Member[];
  events: Event[];
  /** The Application that deploys the root, if the fleet holds it. */
  rootApplication?: Resource;
}

/** Renders selected members that are no parents, and sets the `result` of each. */
export type RenderOthers = (members: Member[]) => Promise<void>;

/**
 * Finds every Application below a root. Those whose inputs say that they may hold others, the parents, are rendered on
 * the way. With `renderOthers` so is every selected one, and the Applications in those are followed too.
 */
export async function walkFleet(preview: Preview, root: Root, renderOthers?: RenderOthers): Promise<Fleet> {
  let sets: ApplicationSets | undefined = new ApplicationSets(preview, root.clusterSecrets ?? []);
  for (let walks = 1;; walks++) {
    const fleet = await walkOnce(preview, root, sets, renderOthers);
    sets = sets.forAnotherWalk();
    if (!sets) return fleet;
    if (walks === LIMITS.fleetWalks) {
      fail("the Applications of ApplicationSets keep changing the cluster Secrets that the sets depend on", {
        file: root.path,
      });
    }
  }
}

/** What is wrong with a fleet as a whole, as far as it concerns the selected Applications. */
export function faultsOfFleet({ faults, repeated }: Fleet, selection: Selection): Fault[] {
  return [...faults, ...repeated.filter((it) => selection.has(it)).map(({ fault }) => fault)];
}

async function walkOnce(
  preview: Preview,
  root: Root,
  sets: ApplicationSets,
  renderOthers: RenderOthers | undefined,
): Promise<Fleet> {
  const { results, selection, session: { log } } = preview;
  const top = await rootMember(preview, root);
  const fleet: Fleet = { members: [top], faults: [], repeated: [], unexplored: [], events: [] };
  const byKey = new Map<string, Member[]>();
  const render = async (member: Member): Promise<void> => void (member.result = await renderMember(results, member));
  /** Each member that is being rendered, with a promise after which it has its result. */
  const rendering = new Map([[top, render(top)]]);

  async function addAll(children: readonly Member[]): Promise<void> {
    const known = fleet.members.length;
    for (const child of children) await add(child);
    const added = fleet.members.slice(known).filter((it) => (renderOthers && selection.has(it)) || isParent(it));
    // The parents start first, since the rest of the walk waits for them.
    const parents = new Map(added.filter(isParent).map((it) => [it, render(it)]));
    const others = renderOthers?.(added.filter((it) => !parents.has(it)));
    // A failure is reported when the walk comes to these members.
    others?.catch(() => {});
    for (const member of added) rendering.set(member, parents.get(member) ?? others!);
  }

  async function add(child: Member): Promise<void> {
    const twins = cached(byKey, child.key, () => []);
    // An Application may manage itself, and a root folder may hold one that its parent holds too.
    if (twins.some((twin) => isAncestor(twin, child) || isAlsoInRoot(twin, child))) return;
    if (twins.length > 0) {
      child.key += ` (${twins.length + 1})`;
      fleet.repeated.push({ key: child.key, name: child.name, fault: definedTwice(child, twins[0]) });
      if (twins.some((twin) => isDefinedAlike(twin, child))) return void twins.push(child);
    }
    if (await deploysRoot(child, top, preview)) {
      [top.name, fleet.rootApplication] = [child.name, child.application];
    } else {
      twins.push(child);
      fleet.members.push(child);
    }
  }

  /** Once all else is walked: first the members that may hold cluster Secrets, and after those the sets. */
  async function followSets(): Promise<void> {
    const holders = fleet.members.filter(mayConfigureSets);
    const unrendered = holders.filter((it) => !rendering.has(it));
    for (const member of unrendered) rendering.set(member, render(member));
    if (unrendered.length > 0) return;
    // Without their Secrets, Applications would seem to be gone.
    for (const member of holders.filter((it) => !noted.has(it))) noteFaults(member);
    await addAll(await sets.expandWaiting(holders.filter(whyNotPreviewed)));
  }

  const noted = new Set<Member>();
  function noteFaults(member: Member): void {
    const { faults } = member.result!;
    noted.add(member);
    if (member === top || selection.has(member)) fleet.faults = fleet.faults.concat(faults);
    else if (faults.length > 0) fleet.unexplored.push(member);
  }

  if (top.inputs.faults.length === 0 && isBlankRoot(preview.tree, root)) {
    const hint = "Name the file with the generators, or the one with the root Application.";
    fleet.faults.push({ file: root.path, message: "is empty, so there is no fleet to follow", hint });
  }
  // The map grows while it is walked, and the renders in it run side by side.
  let walked = 0;
  for (const [parent, pending] of rendering) {
    await pending;
    const result = parent.result!;
    log.progress(`Found ${fleet.members.length} Applications`);
    for (const { events } of result.bySource) for (const event of events) fleet.events.push(event);
    if (parent === top && result.notPreviewed) fleet.faults.push({ file: root.path, message: result.notPreviewed });
    if (parent === top || isParent(parent)) noteFaults(parent);
    sets.see(parent, result.resources);

    const applications = result.resources.filter(({ object }) => isApplication(object));
    const isRoot = parent === top && isRootApplicationFile(top.inputs, applications);
    if (applications.length > 0) {
      const handsOn = ({ object }: Resource): boolean =>
        isRoot && (applications.length === 1 || sourcesOf(object).some(namesNyl));
      fleet.rootApplication = applications.findLast(handsOn) ?? fleet.rootApplication;
      const children = await childrenOf(
        preview,
        parent,
        applications,
        (it) => handsOn(it) ? rootVariables(root) : undefined,
      );
      fleet.faults = fleet.faults.concat(children.faults);
      await addAll(children.members);
    }
    if (++walked === rendering.size && sets.hasSeenAny) await followSets();
  }

  if (root.isFolder && top.inputs.kind === "directory") top.result = withoutChildrensFiles(top.result!, fleet.members);
  const children = fleet.members.slice(1);
  preview.sources.hasApplications ||= children.some(({ sources }) => sources.some((it) => isInGit(it.job.source)));
  if (children.some(({ name }) => name === top.name)) top.name = `_${top.name}`;
  selection.has(top);
  return fleet;
}

async function rootMember(preview: Preview, root: Root): Promise<Member> {
  let job = rootJob(preview, root);
  // A root file that holds the Application that manages it is rendered with that Application's variables.
  const own = applicationsIn(await preview.results.inputsOf(job), preview.tree).find(({ managesRoot }) => managesRoot);
  if (own) {
    const inherited = Object.entries(own.variables).filter(([name]) => !isSetting(name));
    job = { ...job, variables: { ...Object.fromEntries(inherited), ...job.variables } };
  }
  const source = { job, inputs: await preview.results.inputsOf(job), local: true };
  const name = source.inputs.nyl?.release?.name ?? "root";
  return { ...source, name, key: "", cluster: LOCAL_CLUSTER.name, sources: [source] };
}

/** Whether an Application is the one that deploys the root itself. */
async function deploysRoot(child: Member, top: Member, { results }: Preview): Promise<boolean> {
  if (!child.local || child.sources.length > 1 || child.inputs.path !== top.inputs.path) return false;
  if (child.inputs.kind !== "helm") return true;
  // One chart may serve several levels, each with other values.
  const { resources } = await renderMember(results, child);
  const { object: defining } = (child.parent!.applicationSet ? child.parent! : child).application!;
  return resources.some(({ object }) =>
    sameType(object, defining) && metadataText(object, "name") === metadataText(defining, "name")
  );
}

function mayConfigureSets({ sources }: Member): boolean {
  return sources.some(({ inputs }) => inputs.mayConfigureSets);
}

function isAncestor(ancestor: Member, member: Member | undefined): boolean {
  return member !== undefined && (member === ancestor || isAncestor(ancestor, member.parent));
}

/** Whether an Application was first found in the root, in the very file from which another member now deploys it. */
function isAlsoInRoot(first: Member, second: Member): boolean {
  const [a, b] = [first, second].map(({ application }) => application!.document.source.file);
  return first.parent!.parent === undefined && second.parent !== first.parent && a === b &&
    isDefinedAlike(first, second);
}

function isDefinedAlike(first: Member, second: Member): boolean {
  return emitJson(first.application!.object) === emitJson(second.application!.object);
}

function definedTwice({ name, application }: Member, first: Member): Fault {
  const message = `the Application "${name}" is defined twice; the first is at ${
    formatPlace(placeOf(first.application!))
  }`;
  return { ...placeOf(application!), message, hint: application!.clashHint };
}

/** A root folder is searched to any depth, and so also holds the manifests of the Applications whose folders are in it. */
function withoutChildrensFiles(result: MemberResult, [, ...children]: Member[]): MemberResult {
  const theirs = new Set(children.flatMap(({ sources }) => sources).flatMap((it) => it.local ? it.inputs.reads : []));
  const isOwn = (file: string | undefined): boolean => file === undefined || !isCovered(file, theirs);
  const resources = result.resources.filter((it) => isApplication(it.object) || isOwn(it.document.source.file));
  return { ...result, resources, warnings: result.warnings.filter(({ file }) => isOwn(file)) };
}
