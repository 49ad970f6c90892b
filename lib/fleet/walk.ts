import { heedSignals } from "../base/cleanup.ts";
import { listAt, textAt } from "../base/data.ts";
import { type Fault, faultsOf, formatPlace } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import type { Invocation } from "../project/invocation.ts";
import type { Event, Focus } from "../project/session.ts";
import { destinationOf, IN_CLUSTER, invocationOf, isApplication, namesPlugin, pluginSource } from "./application.ts";
import type { Preview } from "./preview.ts";
import { createUnit, type Unit } from "./unit.ts";

/** The root file, or an Application that nyl renders. */
export interface Member {
  name: string;
  /** The same in every state of the repository, and unique in a fleet. */
  key: string;
  /** Undefined for the root file. */
  application?: Resource;
  parent?: Member;
  /** The cluster that its resources go to. */
  cluster: string;
  unit: Unit;
}

export interface Fleet {
  /** The root first, and each parent before its children. */
  members: Member[];
  /** What keeps the list of members from being complete. A member's own faults are in its result. */
  faults: Fault[];
  events: Event[];
  /** Whether the fleet holds its own root Application. */
  hasRootApplication: boolean;
}

/** The root file's request, apart from the state of the repository. */
export type Root = Omit<Invocation, "tree">;

/**
 * Finds every Application below a root file. Only those that may hold others are rendered on the way. With a `focus`,
 * some that its change does not touch are left out, and there are no events.
 */
export async function walkFleet(preview: Preview, root: Root, focus?: Focus): Promise<Fleet> {
  const fleet: Fleet = { members: [], faults: [], events: [], hasRootApplication: false };
  const session = { ...preview.session, observe: focus ? undefined : (event: Event) => void fleet.events.push(event) };
  const unit = createUnit(session, { ...root, tree: preview.tree }, true, [], focus);
  const top: Member = { name: unit.loaded?.release?.name ?? "root", key: "", cluster: IN_CLUSTER, unit };
  const byKey = new Map<string, { application: Resource; member?: Member }>();

  async function childUnit({ object }: Resource, parent: Unit, variables: Record<string, string>): Promise<Unit> {
    const request = emitJson([object.metadata, object.spec, variables]);
    const known = preview.units.get(request);
    if (known && !known.open) return known;
    const source = pluginSource(object);
    const query = { url: textAt(source, ["repoURL"]) ?? "", revision: textAt(source, ["targetRevision"]) || "HEAD" };
    const { tree } = await session.repositories.find(query);
    const view = tree.view();
    const invocation = invocationOf(object, tree, view);
    Object.assign(invocation.pluginEnv, variables);
    const made = createUnit(session, invocation, tree === preview.tree, [...view.reads], parent.focus);
    preview.units.set(request, made);
    return made;
  }

  async function adopt(parent: Member, application: Resource, isRoot: boolean): Promise<void> {
    const { object } = application;
    const name = metadataText(object, "name") ?? "";
    const namespace = metadataText(object, "namespace") ?? parent.unit.invocation.destinationNamespace;
    const key = `${parent.cluster}/${namespace}/${name}`;
    const unit = application.bystander
      ? undefined
      : await childUnit(application, parent.unit, isRoot ? root.pluginEnv : {});
    const twin = byKey.get(key);
    const self = twin ? twin.member : top;
    if (unit && self && sameFile(unit, self.unit) && isAncestor(self, parent)) {
      // An Application may manage itself.
      if (!twin) [top.name, fleet.hasRootApplication] = [name, true];
    } else if (twin) {
      const first = formatPlace(placeOf(twin.application));
      const message = `the Application "${name}" is defined twice; the first is at ${first}`;
      fleet.faults.push({ ...placeOf(application), message, hint: application.clashHint });
    } else {
      const member = unit && { name, key, application, parent, cluster: destinationOf(object, parent.cluster), unit };
      byKey.set(key, { application, member });
      if (member) fleet.members.push(member);
    }
  }

  // The list grows while it is walked.
  fleet.members.push(top);
  for (const member of fleet.members) {
    session.log.progress(`Loading ${fleet.members.length} Applications`);
    if (member !== top && !member.unit.open) continue;
    const { resources, faults } = await member.unit.render();
    for (const fault of faults) fleet.faults.push(fault);
    const { ours: applications = [], others = [] } = Object.groupBy(
      resources,
      ({ object, bystander }) => bystander || pluginSource(object) ? "ours" : "others",
    );
    // A file with one Application and no generator is how a cluster's root Application is written.
    const isRoot = member === top && applications.length === 1 && !member.unit.inputs?.unknown;
    fleet.hasRootApplication ||= isRoot;
    for (const application of applications) {
      await heedSignals();
      await adopt(member, application, isRoot).catch((it) => fleet.faults.push(...faultsOf(it, placeOf(application))));
    }
    for (const { object } of others.filter(({ object }) => isApplication(object))) {
      if (!listAt(object, ["spec", "sources"]).some(namesPlugin)) continue;
      session.log.info(`nyl: not following ${metadataText(object, "name")}, which has several sources`);
    }
  }
  if (byKey.keys().some((key) => key.endsWith(`/${top.name}`))) top.name = `_${top.name}`;
  return fleet;
}

function sameFile({ invocation: a }: Unit, { invocation: b }: Unit): boolean {
  return a.file === b.file && a.tree.store.root === b.tree.store.root;
}

function isAncestor(ancestor: Member, member: Member | undefined): boolean {
  return member !== undefined && (member === ancestor || isAncestor(ancestor, member.parent));
}
