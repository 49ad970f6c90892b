import { isSetting } from "../argocd/plugin.ts";
import { heedSignals } from "../base/cleanup.ts";
import { textAt } from "../base/data.ts";
import { type Fault, faultsOf, formatPlace } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { metadataText, placeOf, type Resource, withObject } from "../manifest/resource.ts";
import type { Event, Focus, Session } from "../project/session.ts";
import type { Tree } from "../source/tree.ts";
import { destinationOf, IN_CLUSTER, invocationOf, pluginSource, splitBySource } from "./application.ts";
import type { Preview } from "./preview.ts";
import { applicationsIn, isRootApplicationFile, type Root, rootInvocation } from "./root.ts";
import { createUnit, type Unit } from "./unit.ts";

/** The root file, or an Application that nyl renders. */
export interface Member {
  name: string;
  /** The same in every state of the repository, and unique in a fleet. */
  key: string;
  /** Undefined for the root file. It has only the source that this member stands for. */
  application?: Resource;
  /** Set for an Application with several sources, which is a member for each one that nyl renders. */
  oneOfSeveral?: {
    application: Resource;
    source: number;
    /** How many of nyl's sources come before it. */
    ordinal: number;
  };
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

/**
 * Finds every Application below a root file. Only those that may hold others are rendered on the way. With a `focus`,
 * some that its change does not touch are left out, and there are no events.
 */
export async function walkFleet(preview: Preview, root: Root, focus?: Focus): Promise<Fleet> {
  const fleet: Fleet = { members: [], faults: [], events: [], hasRootApplication: false };
  const session = { ...preview.session, observe: focus ? undefined : (event: Event) => void fleet.events.push(event) };
  const unit = rootUnit(session, root, preview.tree, focus);
  const rootVariables = rootInvocation(root, preview.tree).pluginEnv;
  const top: Member = { name: unit.loaded?.release?.name ?? "root", key: "", cluster: IN_CLUSTER, unit };
  const byKey = new Map<string, { application: Resource; member?: Member }>();

  async function childUnit({ object }: Resource, parent: Member, variables: Record<string, string>): Promise<Unit> {
    // Clusters never share a render, in which a chart may have made up a password.
    const request = emitJson([root.envFile?.cluster, parent.cluster, object.metadata, object.spec, variables]);
    const known = preview.units.get(request);
    if (known && !known.open) return known;
    const source = pluginSource(object);
    const query = { url: textAt(source, ["repoURL"]) ?? "", revision: textAt(source, ["targetRevision"]) || "HEAD" };
    const { tree } = await session.repositories.find(query);
    const view = tree.view();
    const invocation = invocationOf(object, tree, view);
    Object.assign(invocation.pluginEnv, variables);
    const made = createUnit(session, invocation, tree === preview.tree, [...view.reads], parent.unit.focus);
    preview.units.set(request, made);
    return made;
  }

  async function adopt(parent: Member, { application, oneOfSeveral }: Child, isRoot: boolean): Promise<void> {
    const { object } = application;
    const name = metadataText(object, "name") ?? "";
    const namespace = metadataText(object, "namespace") ?? parent.unit.invocation.destinationNamespace;
    const key = `${parent.cluster}/${namespace}/${name}${oneOfSeveral?.ordinal ? `:${oneOfSeveral.ordinal + 1}` : ""}`;
    const unit = application.bystander ? undefined : await childUnit(application, parent, isRoot ? rootVariables : {});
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
      const cluster = destinationOf(object, parent.cluster);
      const member = unit && { name, key, application, oneOfSeveral, parent, cluster, unit };
      byKey.set(key, { application, member });
      if (member) fleet.members.push(member);
    }
  }

  if (unit.loaded && isBlank(root.text ?? preview.tree.view().text(root.file))) {
    const hint = "Name the file with the generators, or the one with the root Application.";
    fleet.faults.push({ file: root.file, message: "is empty, so there is no fleet to follow", hint });
  }
  // The list grows while it is walked.
  fleet.members.push(top);
  for (const member of fleet.members) {
    session.log.progress(`Loading ${fleet.members.length} Applications`);
    if (member !== top && !member.unit.open) continue;
    const { resources, faults } = await member.unit.render();
    for (const fault of faults) fleet.faults.push(fault);
    const children = resources.flatMap(childrenIn);
    const isRoot = member === top && isRootApplicationFile(unit, children.map((it) => it.application));
    fleet.hasRootApplication ||= isRoot;
    for (const child of children) {
      await heedSignals();
      await adopt(member, child, isRoot).catch((it) => fleet.faults.push(...faultsOf(it, placeOf(child.application))));
    }
  }
  preview.sources.hasApplications ||= byKey.size > 0;
  if (byKey.keys().some((key) => key.endsWith(`/${top.name}`))) top.name = `_${top.name}`;
  return fleet;
}

/** A root file that holds the Application that manages it is rendered with that Application's variables. */
function rootUnit(session: Session, root: Root, tree: Tree, focus: Focus | undefined): Unit {
  const invocation = rootInvocation(root, tree);
  const unit = createUnit(session, invocation, true, [], focus);
  const own = applicationsIn(unit).find(({ managesRoot }) => managesRoot);
  if (!own) return unit;
  const inherited = Object.entries(own.variables).filter(([name]) => !isSetting(name));
  const pluginEnv = { ...Object.fromEntries(inherited), ...invocation.pluginEnv };
  return createUnit(session, { ...invocation, pluginEnv }, true, [], focus);
}

/** Whether a file holds nothing but comments and separators, as after a failed save or merge. */
export function isBlank(text: string): boolean {
  return text.split("\n").every((line) => /^(---|\.\.\.)?\s*(#.*)?$/s.test(line));
}

type Child = Pick<Member, "oneOfSeveral"> & { application: Resource };

function childrenIn(application: Resource): Child[] {
  if (application.bystander || pluginSource(application.object)) return [{ application }];
  return [...splitBySource(application.object)].map(([source, object], ordinal) => (
    { application: withObject(application, object), oneOfSeveral: { application, source, ordinal } }
  ));
}

function sameFile({ invocation: a }: Unit, { invocation: b }: Unit): boolean {
  return a.file === b.file && a.tree.store.root === b.tree.store.root;
}

function isAncestor(ancestor: Member, member: Member | undefined): boolean {
  return member !== undefined && (member === ancestor || isAncestor(ancestor, member.parent));
}
