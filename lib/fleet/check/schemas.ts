import { compareText, once } from "../../base/data.ts";
import { groupOf } from "../../manifest/identity.ts";
import type { KubeObject } from "../../manifest/resource.ts";
import { capabilitiesOf } from "../../project/capabilities.ts";
import { DEFAULT_PROFILE, findUpwards, loadProject } from "../../project/project.ts";
import { PROJECT_FILE, type Settings } from "../../project/project_file.ts";
import { dirOf } from "../../repository/paths.ts";
import argoCd from "../../schema/argocd.json" with { type: "json" };
import { checkResource } from "../../schema/check.ts";
import { definitionsAmong } from "../../schema/custom.ts";
import { resemblesPlaceholder } from "../../secrets/placeholders.ts";
import type { Preview } from "../preview.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { type Finding, foundIn } from "./finding.ts";

/** Holds the objects of one or more fleets to their schemas, and counts those that have none. */
export class SchemaCheck {
  readonly #preview: Preview;
  readonly #definitions: readonly KubeObject[];
  /** The most objects without a schema that one fleet had, by kind. */
  readonly #unchecked = new Map<string, number>();

  /** `definitions` are CRDs that every cluster has beside Argo CD's, unless the fleet deploys its own for the same kind. */
  constructor(preview: Preview, definitions: readonly KubeObject[]) {
    this.#preview = preview;
    this.#definitions = [...argoCd.definitions, ...definitions];
  }

  check(members: readonly RenderedMember[]): Finding[] {
    const unchecked: KubeObject[] = [];
    // Two clusters may have different releases of one operator.
    const findings = [...Map.groupBy(members, ({ cluster }) => cluster).values()].flatMap((onCluster) => {
      const objects = onCluster.flatMap(({ resources }) => resources.map(({ object }) => object));
      const definitions = definitionsAmong([...this.#definitions, ...objects]);
      return onCluster.flatMap((member) => {
        const capabilities = once(() => capabilitiesOf(this.#preview.session, () => this.#settingsOf(member)));
        const isPlaceholder = member.secretFiles.length > 0 ? resemblesPlaceholder : undefined;
        return member.resources.flatMap((resource) => {
          const faults = checkResource(resource, { definitions, capabilities }, isPlaceholder);
          if (!faults) unchecked.push(resource.object);
          return foundIn(member, faults ?? []);
        });
      });
    });
    for (const [kind, { length }] of Map.groupBy(unchecked, (it) => `${it.kind}.${groupOf(it.apiVersion)}`)) {
      this.#unchecked.set(kind, Math.max(length, this.#unchecked.get(kind) ?? 0));
    }
    return findings;
  }

  /** By kind as kubectl writes it, `Certificate.cert-manager.io`, with the commonest first. */
  withoutSchema(): Record<string, number> {
    return Object.fromEntries([...this.#unchecked].sort(([a, m], [b, n]) => n - m || compareText(a, b)));
  }

  /** From the nyl.toml of a release in this repository, and else from the one above the root file. */
  #settingsOf({ local, inputs: { path, nyl }, job: { root } }: RenderedMember): Settings {
    const tree = this.#preview.tree.view();
    try {
      const file = findUpwards(tree, local && nyl ? dirOf(path) : root?.dir ?? ".", [PROJECT_FILE]);
      return loadProject(tree, file, nyl?.profile ?? root?.profile ?? DEFAULT_PROFILE).settings;
    } catch {
      // An Application that needs its nyl.toml has reported what is wrong with it.
      return {};
    }
  }
}
