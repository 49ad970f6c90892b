// Which roots a command covers: the one that it names, those that nyl.toml names, or those that are found.

import { fail } from "../../base/fault.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { Resource } from "../../manifest/resource.ts";
import type { Changes } from "../../repository/store.ts";
import type { Preview } from "../preview.ts";
import { type EnvFile, filesOfRoot, type OtherRepository, type RootConfig, type RootTarget } from "../root_config.ts";
import type { Discovered, Search, UnrenderedRoot } from "./discover.ts";
import { nameOfTarget } from "./targets.ts";

/** What the command line says of the roots. */
export interface RootRequest {
  /** A folder of plain files is searched for roots. Anything else is the one root. */
  readonly target: RootTarget;
  readonly elsewhere: OtherRepository | undefined;
  readonly pluginEnv: Record<string, string>;
  /** Each root is covered once for each of these. */
  readonly envFiles: readonly EnvFile[];
  readonly clusterSecrets: readonly Resource[];
  readonly samples?: RootConfig["samples"];
}

export interface Roots {
  readonly configs: readonly RootConfig[];
  readonly unrendered: readonly UnrenderedRoot[];
}

/** With the changes since a base, the roots that only the base has are covered too. */
export async function findRoots(preview: Preview, request: RootRequest, changes?: Promise<Changes>): Promise<Roots> {
  const { target, elsewhere, pluginEnv, envFiles, clusterSecrets, samples } = request;
  const isWholeRepository = target.kind === "folder" && target.path === ".";
  const settings = {
    name: undefined,
    isArgument: !isWholeRepository,
    isDiscovered: target.kind === "folder",
    elsewhere,
    pluginEnv,
    envFile: envFiles[0],
    clusterSecrets,
    samples,
  };
  if (target.kind !== "folder") return { configs: onEachCluster([{ ...settings, target }], envFiles), unrendered: [] };

  const declared = isWholeRepository && !elsewhere
    ? await (await import("./tables.ts")).declaredRoots(preview, pluginEnv)
    : [];
  if (declared.length > 0) {
    const configs = declared.map((it) => ({
      ...it,
      clusterSecrets: [...it.clusterSecrets, ...clusterSecrets],
      samples: samples ?? it.samples,
    }));
    return { configs: onEachCluster(configs, envFiles), unrendered: [] };
  }

  const { findLeads } = await import("./scan.ts");
  const leads = await findLeads(preview.session, elsewhere?.tree ?? preview.tree, target.path);
  const { targets, unrendered } = await discoverOnBothSides(preview, { settings, dir: target.path, leads }, changes);
  if (targets.length + unrendered.length === 0 && isWholeRepository) refuseNoRoot(preview, settings);
  const found = targets.length + unrendered.length > 0 ? targets : [target];
  const configs = found.map((it) => ({ ...settings, target: it, name: nameOfTarget(it) }));
  return { configs: onEachCluster(configs, envFiles), unrendered };
}

async function discoverOnBothSides(head: Preview, search: Search, pending?: Promise<Changes>): Promise<Discovered> {
  const { discoverRoots } = await import("./discover.ts");
  const atHead = await discoverRoots(head, search);
  const changes = search.settings.elsewhere ? undefined : await pending;
  if (!changes) return atHead;
  const leads = [...search.leads, ...changes.keys()];
  const atBase = await discoverRoots(head.atBase(changes), { ...search, leads }, atHead.targets);
  // A root that renders at the base is compared even if it does not at the head, so that its fault is reported.
  const compared = new Set(atBase.targets.map((target) => emitJson(target)));
  const unrendered = new Map([...atBase.unrendered, ...atHead.unrendered].map((root) => [root.name, root]));
  return {
    targets: [...atHead.targets, ...atBase.targets],
    unrendered: [...unrendered.values()].filter(({ target }) => !compared.has(emitJson(target))),
  };
}

function refuseNoRoot({ tree }: Preview, settings: Pick<RootConfig, "elsewhere">): never {
  const repository = settings.elsewhere?.url ?? filesOfRoot(tree, settings).store.root;
  fail(`${repository} holds no Application, ApplicationSet or ApplicationGenerator`, {
    hint:
      "If the Applications are in another repository, give their path in a checkout of it, or use --root-repo URL.\n" +
      "If a program such as Jsonnet makes them, write the root Application that you gave Argo CD into a YAML file.",
  });
}

/** Each root once for each env file. A run with one root, and no env file, needs no name for it. */
function onEachCluster(roots: readonly RootConfig[], envFiles: readonly EnvFile[]): RootConfig[] {
  return roots.flatMap((root) => {
    const name = roots.length > 1 ? root.name : undefined;
    if (envFiles.length === 0) return [{ ...root, name }];
    return envFiles.map((envFile) => ({
      ...root,
      envFile,
      name: name ? `${name}/${envFile.cluster}` : envFile.cluster,
    }));
  });
}

export function describeUnrendered({ name, reason, remedy }: UnrenderedRoot): string {
  return `${name} may be a root, and is not previewed: ${reason}. ${remedy}`;
}
