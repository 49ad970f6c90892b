import { fail } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { isWithin, outermost, sortPaths } from "../source/paths.ts";
import { readsFromGit, sentFor } from "./check/path_annotation.ts";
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

export function explainApplication({ members, events }: Fleet, name: string): string[] {
  const named = members.filter((member) => member.name === name);
  if (named.length === 0) {
    fail(`there is no Application "${name}"`, { hint: suggest(name, members.map((it) => it.name)) });
  }
  const about = (topic: string): string[] =>
    events.filter((event) => event.topic === topic && event.subject === name).map(({ message }) => message);
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`  ${title}:`, ...items.map((item) => `    ${item}`)] : [];

  return named.flatMap((member) => {
    const { unit: { invocation, loaded }, parent, cluster } = member;
    const sent = sentFor(member);
    const isUnsent = (path: string): boolean => !isWithin(path, sent);
    return [
      `Application ${name}`,
      `  File: ${invocation.file}${loaded ? "" : " (does not load; nyl check says why)"}`,
      ...parent ? [`  Parent: ${parent.name}`] : [],
      `  Cluster: ${cluster}`,
      ...loaded ? [`  Profile: ${loaded.context.profile}`] : [],
      `  Argo CD sends: ${sent === "." ? "the whole repository" : sent}${
        about("annotation").map((it) => ` (${it})`).join("")
      }`,
      ...list("Variables", Object.keys(loaded?.context.variables.env ?? {})),
      ...list("Inputs", inputsOf(member).map((path) => path + reasonFor(member, path))),
      ...list("Read from Git", readsFromGit(member) ? outermost(inputsOf(member)).filter(isUnsent) : []),
      ...list("Overrides", about("override")),
    ];
  });
}

/** The inputs that exist. The places where nyl looked in vain would only be noise here. */
export function inputsOf(member: Member): string[] {
  const view = member.unit.invocation.tree.view();
  const exists = (path: string): boolean => view.kind(path) !== undefined;
  return sortPaths(new Set(member.unit.ownReads.filter(exists)));
}

function reasonFor({ unit: { inputs, loaded } }: Member, path: string): string {
  const { usedProject, usedValues } = loaded?.context ?? {};
  if (path !== usedProject?.file) return inputs?.fields.has(path) ? ` (${inputs.fields.get(path)})` : "";
  const values = usedValues === "all" ? "all values" : [...usedValues!].map((it) => `values.${it}`).join(", ");
  return ` (${values || "settings"})`;
}
