// Says in plain lines what the generators of a fleet did, and what one Application is made from.

import { isInGit } from "../argocd/application_source.ts";
import { listAt, own } from "../base/data.ts";
import { formatPlace } from "../base/fault.ts";
import { eventsOf, type Fleet } from "../fleet/fleet.ts";
import {
  type ApplicationSet,
  type Child,
  mainSource,
  type Member,
  type Renderable,
  type Source,
} from "../fleet/member.ts";
import type { Preview } from "../fleet/preview.ts";
import { readsFromGit, sentFolder } from "../fleet/transfer.ts";
import { placeOf } from "../manifest/resource.ts";
import type { Event } from "../project/notes.ts";
import { repositoryOf } from "../render/run_job.ts";
import { isWithin, outermost, sortPaths } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { titled } from "./explain_installation.ts";

/** For each generator, where its repository was found and what became of each file. With none, who deploys whom. */
export function explainFleet(fleet: Fleet): string[] {
  const ofGenerators = eventsOf(fleet).flatMap(linesOfEvent).slice(1);
  if (ofGenerators.length > 0) return ofGenerators;
  const childrenOf = Map.groupBy(fleet.members, (member) => member.kind === "root" ? undefined : member.parent);
  const linesOf = (member: Member, indent: string): string[] => [
    `${indent}${member.name}${madeFrom(member)}`,
    ...(childrenOf.get(member) ?? []).flatMap((child) => linesOf(child, `${indent}  `)),
  ];
  return linesOf(fleet.members[0], "");
}

function madeFrom(member: Member): string {
  if (member.kind === "set") return ` (${formatPlace(placeOf(member.resource))})`;
  const { kind, path } = mainSource(member).inputs;
  return ` (${kind}: ${path})`;
}

function linesOfEvent(event: Event): string[] {
  if (event.type === "searched") return ["", `Generator ${event.generator}`, `  ${event.found}`];
  if (event.type === "taken") return [`  ${event.file}: taken as ${event.application}`];
  if (event.type === "skipped") return [`  ${event.file}: skipped: ${event.reason}`];
  return [];
}

export async function explainMember(preview: Preview, fleet: Fleet, member: Member): Promise<string[]> {
  if (member.kind === "set") return explainSet(preview, fleet, member);
  const { name, cluster, sources } = member;
  const { nyl, reasons } = mainSource(member).inputs;
  const events = eventsOf(fleet).filter((event) => "application" in event && event.application === name);
  const inputs = (await Promise.all(sources.map((source) => existingInputs(preview, source)))).flat();
  return [
    `Application ${name}`,
    ...sources.flatMap((source) => [describeSource(source), ...describeOptions(source)]),
    ...member.kind === "root" ? [] : describeDefinition(member),
    `  Cluster: ${cluster.name}`,
    ...describeDestination(member),
    ...nyl ? [`  Profile: ${nyl.profile}`] : [],
    ...describeTransfer(member, events),
    ...titled("Variables", Object.keys(nyl?.env ?? {})),
    ...titled("Inputs", inputs.map((path) => reasons?.has(path) ? `${path} (${reasons.get(path)})` : path)),
    ...titled("Read from Git", readFromGit(member, inputs)),
    ...titled("Overrides", events.flatMap((it) => it.type === "override" ? `${it.field}: ${it.verdict}` : [])),
    ...titled("Deploys", namesOfChildren(fleet, member)),
  ];
}

function explainSet({ tree }: Preview, fleet: Fleet, set: ApplicationSet): string[] {
  const { name, cluster, expansion, resource } = set;
  const generators = listAt(resource.object, ["spec", "generators"]).flatMap((it) => Object.keys(it ?? {}));
  return [
    name,
    ...describeDefinition(set),
    `  Cluster: ${cluster.name}`,
    `  Generators: ${generators.filter((key) => key !== "selector").join(", ")}`,
    ...titled("Not previewed", [...expansion.unknowable, ...expansion.withoutClusters]),
    ...titled("Inputs", outermost(existing([...expansion.reads, ...expansion.readsOfUnknown], tree))),
    ...titled("Clusters from", outermost(existing(expansion.clusterFiles, tree))),
    ...titled("Deploys", namesOfChildren(fleet, set)),
  ];
}

function describeDefinition({ parent, resource }: Child): string[] {
  return [`  Parent: ${parent.name}`, `  Defined at: ${formatPlace(placeOf(resource))}`];
}

function describeDestination(member: Renderable): string[] {
  const { application } = mainSource(member).job;
  if (!application) return [];
  const { project, destinationNamespace } = application;
  return [...destinationNamespace ? [`  Namespace: ${destinationNamespace}`] : [], `  Project: ${project}`];
}

/** The revision of one of Argo CD's own kinds of source, and what it tells its tool. Inline values are only named. */
function describeOptions({ job: { source }, inputs, isLocal }: Source): string[] {
  if (inputs.kind === "nyl" || !source.repoURL) return [];
  const revision = `${source.targetRevision || "HEAD"}${isLocal && isInGit(source) ? ", from the working tree" : ""}`;
  const options = ["helm", "kustomize", "directory", "plugin"].flatMap((tool) =>
    Object.entries(own(source, tool) ?? {}).map(([key, value]) => `    ${tool}.${key}: ${shortValue(value)}`)
  );
  return [`    Revision: ${revision}`, ...options];
}

/** Values and parameters may hold passwords, and are long. Names of files are neither. */
function shortValue(value: unknown): string {
  const items = [value].flat();
  const isShort = items.every((item) => typeof item !== "object" && !/[\n=]|: /.test(String(item)));
  return isShort ? items.join(", ") : "(set)";
}

function namesOfChildren({ members }: Fleet, parent: Member): string[] {
  return members.filter((member) => member.kind !== "root" && member.parent === parent).map(({ name }) => name);
}

function describeSource({ job: { source }, inputs }: Source): string {
  const { kind, path } = inputs;
  if (kind === "nyl") return `  File: ${path}${stateOf(inputs)}`;
  const what = kind === "ref" ? `$${source.ref}` : path;
  const where = source.repoURL ? ` of ${source.repoURL}` : "";
  return `  Source: ${kind}, ${what}${where}${stateOf(inputs)}`;
}

function stateOf({ faults, notPreviewed }: Source["inputs"]): string {
  if (faults.length > 0) return " (does not load; nyl check says why)";
  return notPreviewed ? ` (not previewed: ${notPreviewed})` : "";
}

function describeTransfer(member: Renderable, events: readonly Event[]): string[] {
  if (mainSource(member).inputs.kind !== "nyl") return [];
  const sent = sentFolder(member);
  const shortfalls = events.flatMap((event) => event.type === "annotation" ? ` (${event.shortfall})` : []);
  return [`  Argo CD sends: ${sent === "." ? "the whole repository" : sent}${shortfalls.join("")}`];
}

function readFromGit(member: Renderable, inputs: readonly string[]): string[] {
  if (!readsFromGit(mainSource(member).job)) return [];
  const sent = sentFolder(member);
  return outermost(inputs).filter((path) => !isWithin(path, sent));
}

async function existingInputs(preview: Preview, { job, inputs }: Source): Promise<string[]> {
  const tree = await repositoryOf(job, preview).catch(() => undefined);
  return [...tree ? existing(inputs.reads, tree) : [], ...existing(inputs.previewedReads, preview.tree)];
}

/** The reads that lead to something. The places where nyl looked in vain would only be noise here. */
export function existing(reads: readonly string[], tree: Tree): string[] {
  const view = tree.view();
  return sortPaths(new Set(reads.filter((path) => view.kind(path) !== undefined)));
}
