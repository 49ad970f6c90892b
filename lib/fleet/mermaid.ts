import { cached } from "../base/data.ts";
import { isWithin, outermost } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { existing } from "./explain.ts";
import { type Member, readsOf } from "./member.ts";
import type { Fleet } from "./walk.ts";

/** Mermaid reads markup in labels, so all but the plainest characters become entities. */
function label(text: string): string {
  return `"${text.replace(/[^\w ./-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** A flowchart of Applications, the generators that make them, and the inputs that several share. */
export function drawFleet({ members, events }: Fleet, tree: Tree): string[] {
  const lines = ["flowchart LR"];
  const ids = new Map<unknown, string>();
  const node = (thing: unknown, shape: string): string =>
    cached(ids, thing, () => {
      lines.push(`  n${ids.size}${shape}`);
      return `n${ids.size}`;
    });
  const application = (member: Member): string => node(member, `[${label(member.name)}]`);

  const generatorOf = new Map<string, string>();
  let current = "";
  for (const { topic, subject, message } of events) {
    if (topic === "repository") current = subject;
    else if (topic === "file" && message.startsWith("taken")) generatorOf.set(`${subject}: ${message}`, current);
  }
  const edges = new Set<string>();
  const users = new Map<string, Member[]>();
  for (const member of members) {
    const from = member.parent && application(member.parent);
    const generator = generatorOf.get(`${member.inputs.path}: taken as ${member.name}`);
    const via = from && generator !== undefined ? node(`${from} ${generator}`, `{{${label(generator)}}}`) : undefined;
    const to = application(member);
    if (via) edges.add(`  ${from} --> ${via}`);
    if (from) edges.add(`  ${via ?? from} --> ${to}`);
    for (const path of outermost(existing(member.sources.flatMap((it) => readsOf(it)), tree))) {
      cached(users, path, () => []).push(member);
    }
  }
  for (const [path, sharers] of users) {
    // A folder that its releases merely list is no shared input.
    if (
      sharers.length < 2 ||
      sharers.every(({ inputs }) => path !== inputs.path && isWithin(inputs.path, path))
    ) continue;
    for (const member of sharers) edges.add(`  ${node(path, `[/${label(path)}/]`)} -.-> ${application(member)}`);
  }
  return [...lines, ...edges];
}
