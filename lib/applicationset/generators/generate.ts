import type { Installation } from "../../argocd/installation.ts";
import { type FieldPath, formatField, isMapping } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { suggest } from "../../base/nearest.ts";
import type { Samples, ServerGenerator } from "../../project/samples.ts";
import type { Tree } from "../../repository/tree.ts";
import { isEmpty } from "../go_template/values.ts";
import { flatten, valuesAdder } from "../parameters.ts";
import type { Combination, Generator } from "../schema.ts";
import { matcherOf, selectsAll } from "../selector.ts";
import type { Parameters, Substitution } from "../substitution.ts";
import { unsupported } from "../unsupported.ts";
import { clusterParameters } from "./clusters.ts";
import { matrixCell, merged } from "./combine.ts";
import { gitParameters } from "./git.ts";
import { listParameters } from "./list.ts";
import { sampleParameters } from "./samples.ts";

/** What generators read. */
export interface Surroundings {
  installation: Installation;
  /** What stands in for the answers of servers. */
  samples?: Samples;
  /** A view of a repository. What the git generators list and read is recorded in it. */
  findTree(url: string, revision: string): Promise<Tree>;
}

/** The generators that ask a server, and what they ask it for. */
const LIVE: Record<ServerGenerator, string> = {
  pullRequest: "a forge for its pull requests",
  scmProvider: "a forge for its repositories",
  plugin: "a service for its parameters",
  clusterDecisionResource: "the cluster for a resource's status",
};

const KINDS = ["list", "clusters", "git", "matrix", "merge", ...Object.keys(LIVE)];

/** The kinds that one item of `generators` names. Argo CD passes over an item with none, and deletes its Applications. */
export function kindsOf(generator: Generator): string[] {
  const kinds = KINDS.filter((kind) => isMapping(generator[kind]));
  if (kinds.length > 0) return kinds;
  const key = Object.keys(generator).find((key) => key !== "selector");
  if (key !== undefined && KINDS.includes(key)) fail(`${key} is empty`, { hint: `For no settings, write ${key}: {}.` });
  fail(key === undefined ? "the item names no generator" : `"${key}" is not a generator`, {
    hint: suggest(key ?? "", KINDS),
  });
}

/** Where a generator stands among those around it. */
interface Position {
  path: FieldPath;
  /** How many matrix and merge generators are around it. */
  depth: number;
  /** Whether it only overrides the parameters of another, as the later children of a merge do. */
  overrides: boolean;
}

/** Runs one of a set's generators, with all that are nested in it. */
export class Generation {
  /** The kinds of generator that have taken samples. */
  readonly sampled: Set<string> = new Set();
  /** For each clusters generator that has to find a cluster, whether it has. In a matrix, one runs many times. */
  readonly #hasFoundCluster = new Map<string, boolean>();
  readonly #surroundings: Surroundings;
  readonly #substitution: Substitution;

  constructor(surroundings: Surroundings, substitution: Substitution) {
    this.#surroundings = surroundings;
    this.#substitution = substitution;
  }

  run(generator: Generator, kind: string, path: FieldPath): Promise<Parameters[]> {
    return this.#selected(generator, kind, { path, depth: 0, overrides: false });
  }

  /** The clusters generators that found nothing, which more likely means that nyl does not know their clusters. */
  generatorsWithoutClusters(): string[] {
    return [...this.#hasFoundCluster].filter(([, found]) => !found).map(([field]) => field);
  }

  async #selected(generator: Generator, kind: string, position: Position): Promise<Parameters[]> {
    const { budget } = this.#substitution;
    const path = [...position.path, kind];
    try {
      const matches = this.#substitution.at([...position.path, "selector"], () => matcherOf(generator.selector));
      const all = await this.#parameters(generator, kind, { ...position, path });
      budget.spend(all.length);
      if (!selectsAll(generator.selector)) budget.spendOnWhole(all);
      const selected = selectsAll(generator.selector) ? all : all.filter((it) => matches(flatten(it)));
      // A merge commonly has overrides for clusters that do not exist yet.
      if (kind === "clusters" && !(position.overrides && this.#surroundings.installation.clusters.length > 0)) {
        const found = selected.some((it) => !generator.clusters!.flatList || !isEmpty(it.clusters));
        this.#hasFoundCluster.set(formatField(path), found || this.#hasFoundCluster.get(formatField(path)) === true);
        if (!found) return [];
      }
      return selected;
    } catch (error) {
      throw this.#substitution.placed(error, path);
    }
  }

  async #parameters(generator: Generator, kind: string, position: Position): Promise<Parameters[]> {
    const [substitution, { installation, findTree }] = [this.#substitution, this.#surroundings];
    const { path } = position;
    switch (kind) {
      case "list":
        return listParameters(generator.list!, path, substitution);
      case "clusters": {
        const { selector, values, flatList } = generator.clusters!;
        substitution.budget.spend(installation.clusters.length);
        const clusters = clusterParameters(installation.clusters, selector, substitution.goTemplate)
          .map(valuesAdder(values, [...path, "values"], substitution));
        return flatList ? [{ clusters }] : clusters;
      }
      case "git": {
        const git = generator.git!;
        return gitParameters(git, await findTree(git.repoURL, git.revision), installation, substitution)
          .map(valuesAdder(git.values, [...path, "values"], substitution));
      }
      case "matrix":
        return await this.#matrix(generator.matrix!, position);
      case "merge":
        return await this.#merge(generator.merge!, position);
      default:
        return this.#samples(generator, kind as ServerGenerator, path);
    }
  }

  #samples(generator: Generator, kind: ServerGenerator, path: FieldPath): Parameters[] {
    const parameters = sampleParameters(this.#surroundings.samples, kind, generator[kind], path, this.#substitution);
    if (!parameters) unsupported(`its ${kind} generator asks ${LIVE[kind]}`);
    this.sampled.add(kind);
    return parameters;
  }

  async #matrix({ generators }: Combination, position: Position): Promise<Parameters[]> {
    if (generators.length !== 2) fail(`a matrix needs two generators, not ${generators.length}`);
    const [first, second] = generators;
    const rows = await this.#child(first, 0, position);
    if (rows.length === 0) return [];
    // The second generator may use the parameters of the first, except in its own selector.
    const fill = this.#substitution.value(second, [...position.path, "generators", 1], isValuesOfGenerator);
    const cells: Parameters[] = [];
    for (const row of rows) {
      const filled = isEmpty(row) ? second : { ...fill(row), selector: second.selector };
      for (const column of await this.#child(filled, 1, position)) {
        const cell = matrixCell(row, column, this.#substitution);
        if (cells.push(cell) > LIMITS.applicationSetSize) {
          fail(`the matrix gives more than the limit of ${LIMITS.applicationSetSize} Applications`);
        }
      }
    }
    return cells;
  }

  async #merge({ generators, mergeKeys }: Combination, position: Position): Promise<Parameters[]> {
    if (generators.length < 2) fail("a merge needs at least two generators");
    if (mergeKeys.length === 0) fail("a merge needs mergeKeys");
    const generated: Parameters[][] = [];
    for (const [index, child] of generators.entries()) {
      generated.push(await this.#child(child, index, { ...position, overrides: position.overrides || index > 0 }));
    }
    return merged(generated, mergeKeys, this.#substitution);
  }

  #child(generator: Generator, index: number, parent: Position): Promise<Parameters[]> {
    const position = { ...parent, path: [...parent.path, "generators", index], depth: parent.depth + 1 };
    const kind = this.#substitution.at(position.path, () => {
      const [kind, another] = kindsOf(generator);
      if (another) fail(`one item names both ${kind} and ${another}`, { hint: "Put a dash before each generator." });
      if (position.depth > 1 && (kind === "matrix" || kind === "merge")) {
        fail("Argo CD nests matrix and merge generators only two levels deep");
      }
      return kind;
    });
    return this.#selected(generator, kind, position);
  }
}

function isValuesOfGenerator(path: FieldPath): boolean {
  const [list, , kind, field] = path.slice(-4);
  return list === "generators" && kind !== "list" && field === "values";
}
