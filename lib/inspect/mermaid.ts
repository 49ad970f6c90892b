// Draws a fleet as a flowchart of Applications, the generators that make them, and the inputs that several share.

import { cached } from "../base/data.ts";
import { eventsOf, type Fleet } from "../fleet/fleet.ts";
import { mainSource, type Member, type Renderable } from "../fleet/member.ts";
import { localReads } from "../fleet/member_result.ts";
import { isWithin, outermost } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { existing } from "./explain.ts";

class Flowchart {
  readonly #nodes: string[] = [];
  readonly #edges = new Set<string>();
  readonly #ids = new Map<unknown, string>();

  /** The id of the node for a thing. The node is drawn when it is first asked for. */
  node(thing: unknown, shape: string): string {
    return cached(this.#ids, thing, () => {
      const id = `n${this.#ids.size}`;
      this.#nodes.push(`  ${id}${shape}`);
      return id;
    });
  }

  member(member: Member): string {
    return this.node(member, `[${label(member.name)}]`);
  }

  edge(from: string, arrow: "-->" | "-.->", to: string): void {
    this.#edges.add(`  ${from} ${arrow} ${to}`);
  }

  lines(): string[] {
    return ["flowchart LR", ...this.#nodes, ...this.#edges];
  }
}

/** `members` are those of the fleet that are drawn. */
export function drawFleet(fleet: Fleet, members: readonly Member[], tree: Tree): string[] {
  const chart = new Flowchart();
  const taken = eventsOf(fleet).filter((event) => event.type === "taken");
  const generatorOf = new Map(taken.map(({ file, application, generator }) => [`${file}\0${application}`, generator]));
  for (const member of members) {
    const file = member.kind === "set" ? "" : mainSource(member).inputs.path;
    drawMember(chart, member, generatorOf.get(`${file}\0${member.name}`));
  }
  for (const [path, readers] of sharedInputs(members.filter((it) => it.kind !== "set"), tree)) {
    for (const reader of readers) chart.edge(chart.node(path, `[/${label(path)}/]`), "-.->", chart.member(reader));
  }
  return chart.lines();
}

function drawMember(chart: Flowchart, member: Member, generator: string | undefined): void {
  if (member.kind === "root") return void chart.member(member);
  const parent = chart.member(member.parent);
  if (generator === undefined) return chart.edge(parent, "-->", chart.member(member));
  const between = chart.node(`${parent} ${generator}`, `{{${label(generator)}}}`);
  chart.edge(parent, "-->", between);
  chart.edge(between, "-->", chart.member(member));
}

function sharedInputs(members: readonly Renderable[], tree: Tree): [string, Renderable[]][] {
  const readersOf = new Map<string, Renderable[]>();
  for (const member of members) {
    const paths = outermost(existing(localReads(member, undefined), tree));
    for (const path of paths) cached(readersOf, path, () => []).push(member);
  }
  // A folder that its releases merely list is no shared input.
  const liesIn = (member: Renderable, dir: string): boolean => {
    const { path } = mainSource(member).inputs;
    return path !== dir && isWithin(path, dir);
  };
  return [...readersOf].filter(([path, readers]) => readers.length > 1 && !readers.every((it) => liesIn(it, path)));
}

/** Mermaid reads markup in labels, so all but the plainest characters become entities. */
function label(text: string): string {
  return `"${text.replace(/[^\w ./-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}
