// An ApplicationSet is a member of the fleet that has no sources. What it "renders" to is its Applications.

import type { Expansion } from "../applicationset/expand.ts";
import { configuresApplicationSets, type Installation, installationOf } from "../argocd/installation.ts";
import { isMapping, textAt } from "../base/data.ts";
import { Failure, type Fault, faultsOf, formatOnOneLine } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { isApplicationSet } from "../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf, type Resource, withObject } from "../manifest/resource.ts";
import { tryResolve } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { resemblesPlaceholder } from "../secrets/placeholders.ts";
import { applicationInfo } from "./application.ts";
import { localReads, type Member } from "./member.ts";
import type { Preview } from "./preview.ts";

/** A resource, and the member that deploys it. */
interface Held {
  holder: Member;
  resource: Resource;
}

/**
 * The sets that one walk of the fleet meets, and the cluster Secrets and settings that they depend on. A set is
 * expanded as late as possible, since those may be anywhere in the fleet.
 */
export class ApplicationSets {
  readonly #preview: Preview;
  /** The Secrets of `--clusters`. */
  readonly #given: readonly Resource[];
  /** What an earlier walk found, and what this one has found so far. */
  readonly #expected: readonly Held[];
  readonly #found: Held[] = [];
  /** A sentence for each cluster that the fleet registers, but that cannot be read. */
  readonly #encrypted: string[] = [];
  readonly #waiting: Held[] = [];
  readonly #used: { cluster: string; installation: string }[] = [];

  constructor(preview: Preview, given: readonly Resource[], expected: readonly Held[] = []) {
    this.#preview = preview;
    this.#given = given;
    this.#expected = expected;
  }

  /** Takes note of what a member deploys. */
  see(holder: Member, resources: readonly Resource[]): void {
    for (const resource of resources) {
      if (isApplicationSet(resource.object)) this.#waiting.push({ holder, resource });
      else if (configuresApplicationSets(resource.object)) this.#seeSetting(holder, resource);
    }
  }

  /** Previews do not decrypt, so an encrypted name or server is known only if `--clusters` has the Secret too. */
  #seeSetting(holder: Member, resource: Resource): void {
    const isEncrypted = this.#preview.modes.placeholders && holder.result!.secretFiles.length > 0 &&
      ["name", "server", "project"].some((key) => holdsPlaceholder(resource.object, key));
    if (!isEncrypted) return void this.#found.push({ holder, resource });
    const name = metadataText(resource.object, "name");
    const given = this.#given.findLast(({ object }) => metadataText(object, "name") === name)?.object;
    if (!given) {
      return void this.#encrypted.push(`the cluster of the Secret ${name} is encrypted, and not in --clusters`);
    }
    this.#found.push({ holder, resource: withObject(resource, { ...given, metadata: resource.object.metadata }) });
  }

  get hasSeenAny(): boolean {
    return this.#waiting.length + this.#used.length > 0;
  }

  /** `unseen` are the members that may hold cluster Secrets, but are not previewed. */
  expandWaiting(unseen: readonly Member[]): Promise<Member[]> {
    const known = [...this.#expected, ...this.#found];
    const gaps = [...this.#encrypted, ...unseen.map((it) => `${it.name} may register clusters, and is not previewed`)];
    const clusterSources = { files: known.flatMap(filesOf), gaps };
    return Promise.all(
      this.#waiting.splice(0).map((set) => {
        const { cluster } = set.holder;
        const installation = this.#installationOn(cluster, known);
        this.#used.push({ cluster, installation: emitJson(installation) });
        return setMember(this.#preview, set, installation, clusterSources);
      }),
    );
  }

  /**
   * Set if the walk has to be made again, with what this returns. That is so when a set's own Applications turn out to
   * deploy cluster Secrets, which were not known when the sets were expanded.
   */
  forAnotherWalk(): ApplicationSets | undefined {
    const holds = [...Map.groupBy(this.#used, ({ cluster }) => cluster)].every(([cluster, used]) => {
      const final = emitJson(this.#installationOn(cluster, this.#found));
      return used.every(({ installation }) => installation === final);
    });
    return holds ? undefined : new ApplicationSets(this.#preview, this.#given, this.#found);
  }

  /** A Secret in the fleet beats the given one of its name, which it is about to replace. */
  #installationOn(cluster: string, known: readonly Held[]): Installation {
    const here = known.filter(({ holder }) => holder.cluster === cluster).map(({ resource }) => resource);
    return installationOf([...this.#given, ...here]);
  }
}

function holdsPlaceholder(secret: KubeObject, key: string): boolean {
  const [plain, encoded] = ["stringData", "data"].map((field) => textAt(secret, [field, key]));
  if (plain !== undefined || encoded === undefined) return resemblesPlaceholder(plain ?? "");
  try {
    // SOPS may have encrypted the encoded text, or a template may have encoded a secret.
    return [encoded, atob(encoded)].some(resemblesPlaceholder);
  } catch {
    return resemblesPlaceholder(encoded);
  }
}

function filesOf({ holder, resource }: Held): string[] {
  return holder.local && holder.inputs.kind === "directory" ? [resource.document.source.file] : localReads(holder);
}

async function setMember(
  preview: Preview,
  { holder: parent, resource: set }: Held,
  installation: Installation,
  clusterSources: { files: string[]; gaps: string[] },
): Promise<Member> {
  const info = applicationInfo(set.object, parent.job.application?.destinationNamespace);
  const name = `ApplicationSet/${info.name}`;
  const view = preview.tree.view();
  const { applications, unknowable, withoutClusters, faults } = await expand(
    { ...set, defaultNamespace: info.namespace || undefined },
    installation,
    preview,
    view,
  );
  const { files, gaps } = emitJson(set.object).includes('"clusters":') ? clusterSources : { files: [], gaps: [] };
  unknowable.push(...gaps);
  const notPreviewed = [...unknowable, ...withoutClusters].join("; ") || undefined;
  // A change to a file of parameters may redefine any of the set's Applications. One in a listed folder does not.
  const reads = [
    ...[...view.reads].filter((path) => preview.tree.view().kind(path) === "file"),
    ...notPreviewed ? namedFolders(set.object.spec, preview.tree.view()) : [],
  ];
  const item = [...set.item ?? [], "spec", "template"];
  return {
    name,
    key: `${parent.cluster}/${info.namespace || "argocd"}/${name}`,
    application: set,
    parent,
    cluster: parent.cluster,
    local: false,
    sources: [],
    job: {
      ...parent.job,
      source: {},
      variables: undefined,
      application: { ...info, destinationNamespace: info.namespace || undefined },
    },
    inputs: { kind: "unknown", path: name, reads: [], previewedReads: reads, faults: [], mayHoldApplications: true },
    applicationSet: {
      unknowable: unknowable.join("; "),
      reads: [...view.reads, ...reads],
      clusterFiles: files,
    },
    result: {
      resources: applications.map((object) => ({ object, document: set.document, item })),
      faults,
      notPreviewed,
      bySource: [],
      warnings: [],
      mayBeRandom: false,
      secretFiles: [],
    },
  };
}

/** `view` records what the set's git generators read in the previewed repository. */
async function expand(
  set: Resource,
  installation: Installation,
  preview: Preview,
  view: Tree,
): Promise<Expansion & { faults: Fault[] }> {
  const { expandApplicationSet, unsupported } = await import("../applicationset/expand.ts");
  async function findTree(url: string, revision: string): Promise<Tree> {
    try {
      const { tree } = await preview.session.repositories.find({
        url,
        revision: revision || "HEAD",
        oneOfSeveral: true,
      });
      return tree === preview.tree ? view : tree.view();
    } catch (error) {
      // Argo CD may have the network or the credentials that are lacking here.
      throw error instanceof Failure ? unsupported(formatOnOneLine(error.faults[0])) : error;
    }
  }
  try {
    return { ...await expandApplicationSet(set, { installation, findTree }), faults: [] };
  } catch (error) {
    return { applications: [], unknowable: [], withoutClusters: [], faults: faultsOf(error, placeOf(set)) };
  }
}

/**
 * What the Applications that are not known would read: each `path` in the set's sources and git generators, as far as
 * it holds no parameter and no wildcard, if the previewed repository has it.
 */
function namedFolders(value: unknown, tree: Tree): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => namedFolders(item, tree));
  if (!isMapping(value)) return [];
  const fixed = typeof value.path === "string" && tryResolve(".", value.path.replace(/[^/]*(\{\{|[*?[]).*/s, ""));
  const own = fixed && fixed !== "." && tree.kind(fixed) !== undefined ? [fixed] : [];
  return [...own, ...Object.values(value).flatMap((child) => namedFolders(child, tree))];
}
