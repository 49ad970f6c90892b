// Says in plain lines what the generators of a fleet did, and what one Application is made from.

import { eventsOf, type Fleet } from "../fleet/fleet.ts";
import { type ApplicationSet, mainSource, type Member, type Renderable, type Source } from "../fleet/member.ts";
import type { Preview } from "../fleet/preview.ts";
import { readsFromGit, sentFolder } from "../fleet/transfer.ts";
import type { Event } from "../project/notes.ts";
import { repositoryOf } from "../render/run_job.ts";
import { isWithin, outermost, sortPaths } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { titled } from "./explain_installation.ts";

/** For each generator, where its repository was found and what became of each file. */
export function explainGenerators(fleet: Fleet): string[] {
  const lines = eventsOf(fleet).flatMap(linesOfEvent);
  return lines.length > 0 ? lines.slice(1) : ["There is no generator."];
}

function linesOfEvent(event: Event): string[] {
  if (event.type === "searched") return ["", `Generator ${event.generator}`, `  ${event.found}`];
  if (event.type === "taken") return [`  ${event.file}: taken as ${event.application}`];
  if (event.type === "skipped") return [`  ${event.file}: skipped: ${event.reason}`];
  return [];
}

export async function explainMember(preview: Preview, fleet: Fleet, member: Member): Promise<string[]> {
  if (member.kind === "set") return explainSet(preview, member);
  const { name, cluster, sources } = member;
  const { nyl, reasons } = mainSource(member).inputs;
  const events = eventsOf(fleet).filter((event) => "application" in event && event.application === name);
  const inputs = (await Promise.all(sources.map((source) => existingInputs(preview, source)))).flat();
  return [
    `Application ${name}`,
    ...sources.map(describeSource),
    ...member.kind === "root" ? [] : [`  Parent: ${member.parent.name}`],
    `  Cluster: ${cluster.name}`,
    ...nyl ? [`  Profile: ${nyl.profile}`] : [],
    ...describeTransfer(member, events),
    ...titled("Variables", Object.keys(nyl?.env ?? {})),
    ...titled("Inputs", inputs.map((path) => reasons?.has(path) ? `${path} (${reasons.get(path)})` : path)),
    ...titled("Read from Git", readFromGit(member, inputs)),
    ...titled("Overrides", events.flatMap((it) => it.type === "override" ? `${it.field}: ${it.verdict}` : [])),
  ];
}

function explainSet({ tree }: Preview, { name, parent, cluster, expansion }: ApplicationSet): string[] {
  return [
    name,
    `  Parent: ${parent.name}`,
    `  Cluster: ${cluster.name}`,
    ...titled("Inputs", outermost(existing([...expansion.reads, ...expansion.readsOfUnknown], tree))),
  ];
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
