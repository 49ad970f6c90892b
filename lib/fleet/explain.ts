import { fail } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { repositoryOf } from "../render/run_job.ts";
import { isWithin, outermost, sortPaths } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { readsFromGit, sentFor } from "./check/path_annotation.ts";
import type { Member, MemberSource } from "./member.ts";
import type { Preview } from "./preview.ts";
import type { Fleet } from "./walk.ts";

/** For each generator, where its repository was found and what became of each file. */
export function explainGenerators({ events }: Fleet): string[] {
  const lines = events.flatMap(({ topic, subject, message }) =>
    topic === "repository"
      ? ["", `Generator ${subject}`, `  ${message}`]
      : topic === "file"
      ? `  ${subject}: ${message}`
      : []
  );
  return lines.length > 0 ? lines.slice(1) : ["There is no generator."];
}

export async function explainApplication(
  preview: Preview,
  { members, events }: Fleet,
  name: string,
): Promise<string[]> {
  const named = members.filter((member) => member.name === name);
  if (named.length === 0) {
    fail(`there is no Application "${name}"`, { hint: suggest(name, members.map((it) => it.name)) });
  }
  const about = (topic: string): string[] =>
    events.filter((event) => event.topic === topic && event.subject === name).map(({ message }) => message);
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`  ${title}:`, ...items.map((item) => `    ${item}`)] : [];

  const describe = async (member: Member): Promise<string[]> => {
    const { inputs: { reasons, nyl }, parent, cluster, sources } = member;
    const trees = await Promise.all(sources.map(({ job }) => repositoryOf(job, preview).catch(() => undefined)));
    const inputs = sources.flatMap((it, index) => [
      ...trees[index] ? existing(it.inputs.reads, trees[index]) : [],
      ...existing(it.inputs.previewedReads, preview.tree),
    ]).concat(outermost(existing(member.applicationSet?.reads ?? [], preview.tree)));
    const sent = sentFor(member);
    const shortfall = about("annotation").map((it) => ` (${it})`).join("");
    return [
      member.applicationSet ? name : `Application ${name}`,
      ...sources.map(describeSource),
      ...parent ? [`  Parent: ${parent.name}`] : [],
      `  Cluster: ${cluster}`,
      ...nyl ? [`  Profile: ${nyl.profile}`] : [],
      ...member.inputs.kind === "nyl"
        ? [`  Argo CD sends: ${sent === "." ? "the whole repository" : sent}${shortfall}`]
        : [],
      ...list("Variables", Object.keys(nyl?.env ?? {})),
      ...list("Inputs", inputs.map((it) => reasons?.has(it) ? `${it} (${reasons.get(it)})` : it)),
      ...list("Read from Git", readsFromGit(member.job) ? outermost(inputs).filter((it) => !isWithin(it, sent)) : []),
      ...list("Overrides", about("override")),
    ];
  };
  return (await Promise.all(named.map(describe))).flat();
}

function describeSource({ job: { source }, inputs: { kind, path, faults, notPreviewed } }: MemberSource): string {
  const state = faults.length > 0
    ? " (does not load; nyl check says why)"
    : notPreviewed
    ? ` (not previewed: ${notPreviewed})`
    : "";
  if (kind === "nyl") return `  File: ${path}${state}`;
  return `  Source: ${kind}, ${kind === "ref" ? `$${source.ref}` : path}${
    source.repoURL ? ` of ${source.repoURL}` : ""
  }${state}`;
}

/** The reads that lead to something. The places where nyl looked in vain would only be noise here. */
export function existing(reads: readonly string[], tree: Tree): string[] {
  const view = tree.view();
  return sortPaths(new Set(reads.filter((path) => view.kind(path) !== undefined)));
}
