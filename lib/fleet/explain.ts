import { fail } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { repositoryOf } from "../render/run_job.ts";
import { isWithin, outermost, sortPaths } from "../source/paths.ts";
import type { Tree } from "../source/tree.ts";
import { readsFromGit, sentFor } from "./check/path_annotation.ts";
import type { Preview } from "./preview.ts";
import type { Fleet, Member } from "./walk.ts";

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
    const { inputs: { path, faults, reasons, nyl }, parent, cluster } = member;
    const [sent, inputs] = [sentFor(member), existingInputs(member, await repositoryOf(member.job, preview))];
    const shortfall = about("annotation").map((it) => ` (${it})`).join("");
    return [
      `Application ${name}`,
      `  File: ${path}${faults.length > 0 ? " (does not load; nyl check says why)" : ""}`,
      ...parent ? [`  Parent: ${parent.name}`] : [],
      `  Cluster: ${cluster}`,
      ...nyl ? [`  Profile: ${nyl.profile}`] : [],
      `  Argo CD sends: ${sent === "." ? "the whole repository" : sent}${shortfall}`,
      ...list("Variables", Object.keys(nyl?.env ?? {})),
      ...list("Inputs", inputs.map((it) => reasons?.has(it) ? `${it} (${reasons.get(it)})` : it)),
      ...list("Read from Git", readsFromGit(member) ? outermost(inputs).filter((it) => !isWithin(it, sent)) : []),
      ...list("Overrides", about("override")),
    ];
  };
  return (await Promise.all(named.map(describe))).flat();
}

/** The inputs that exist in a member's repository. The places where nyl looked in vain would only be noise here. */
export function existingInputs({ inputs }: Member, tree: Tree): string[] {
  const view = tree.view();
  return sortPaths(new Set(inputs.reads.filter((path) => view.kind(path) !== undefined)));
}
