import { cached, once } from "../../base/data.ts";
import { faultsOf, formatFault } from "../../base/fault.ts";
import { findUpwards, readProjectFile } from "../../project/project.ts";
import { PROJECT_FILE } from "../../project/project_file.ts";
import { segmentMatcher } from "../../repository/glob.ts";
import { dirOf } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Member } from "../member.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { errors, type Finding } from "./finding.ts";

type Owner = Member & Partial<Pick<RenderedMember, "resources">>;

/** The `[[check.waive]]` tables of the nyl.toml at or above the root. A team's own nyl.toml waives nothing. */
export class Waivers {
  /** For each rule, the tests for the names of the Applications that are excused from it. */
  readonly #excused = new Map<string, ((name: string) => boolean)[]>();
  readonly #waived = new Set<string>();
  /** What is wrong with that file. */
  readonly faults: Finding[] = [];

  constructor(tree: Tree, folder: string) {
    const view = tree.view();
    try {
      const file = findUpwards(view, folder, [PROJECT_FILE]);
      for (const { rules, applications } of file === undefined ? [] : readProjectFile(view, file).waivers) {
        for (const rule of rules) cached(this.#excused, rule, () => []).push(...applications.map(segmentMatcher));
      }
    } catch (error) {
      this.faults = errors("render", faultsOf(error, { file: PROJECT_FILE }));
    }
  }

  /** How many different findings have been waived. */
  get count(): number {
    return this.#waived.size;
  }

  /** The findings that are not waived. */
  apply(findings: Finding[], members: readonly Owner[]): Finding[] {
    const owners = once(() => ownersByPath(members));
    return findings.filter((finding) => {
      const { rule, application, file = "" } = finding;
      const excused = this.#excused.get(rule);
      if (!excused) return true;
      const names = application ? [application] : owners().get(file) ?? owners().get(dirOf(file)) ?? [];
      if (!names.some((name) => excused.some((matches) => matches(name)))) return true;
      this.#waived.add(formatFault(finding));
      return false;
    });
  }
}

/** The names of the Applications that each file belongs to, and of those whose source is in each folder. */
function ownersByPath(members: readonly Owner[]): Map<string, string[]> {
  const owners = new Map<string, string[]>();
  for (const { name, inputs: { path, nyl }, resources = [] } of members) {
    // A generated Application stands in its release's file, which is not the generator's for that.
    const files = resources.filter(({ object }) => object.kind !== "Application").map((it) => it.document.source.file);
    for (const it of new Set([path, nyl ? dirOf(path) : path, ...files])) cached(owners, it, () => []).push(name);
  }
  return owners;
}
