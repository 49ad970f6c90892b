// Makes a member of an ApplicationSet, by expanding it as Argo CD's controller would.

import type { Expansion as Generated } from "../applicationset/expand.ts";
import { asStored } from "../argocd/deployed_objects.ts";
import { configuresApplicationSets, type Installation } from "../argocd/installation.ts";
import { listAt, own } from "../base/data.ts";
import { Failure, type Fault, faultsOf, formatOnOneLine } from "../base/fault.ts";
import { placeOf, type Resource } from "../manifest/resource.ts";
import type { Samples, SamplesFile } from "../project/samples.ts";
import { isNotFound } from "../repository/fetch_failure.ts";
import type { Tree } from "../repository/tree.ts";
import { applicationInfo } from "./application.ts";
import { applierOf, namespaceOfChildren } from "./children.ts";
import { NO_SETTINGS, type Settings } from "./installation.ts";
import { type ApplicationSet, type Expansion, keyOf, type Renderable } from "./member.ts";
import type { Preview } from "./preview.ts";
import { reachOfTemplates } from "./set_reach.ts";

/** An ApplicationSet object, and the member that deploys it. */
export interface DeployedSet {
  readonly parent: Renderable;
  readonly resource: Resource;
}

/** Clusters are often registered by hand or by Terraform, so a fleet with no Secret says nothing of how many there are. */
const ONLY_LOCAL =
  "its clusters generator finds only the local cluster, since neither the fleet nor --clusters has a Secret";

export async function setMember(
  preview: Preview,
  { parent, resource }: DeployedSet,
  installation: Installation,
  settings: Settings,
  samples: SamplesFile | undefined,
): Promise<ApplicationSet> {
  const { name: objectName, namespace } = applicationInfo(resource.object, namespaceOfChildren(parent));
  const name = `ApplicationSet/${objectName}`;
  const set = {
    ...resource,
    object: asStored(resource.object, applierOf(parent)),
    defaultNamespace: namespace || undefined,
  };
  const clusterSettings = usesClusters(resource.object.spec) ? settings : NO_SETTINGS;
  const expansion = await expansionOf(preview, set, installation, clusterSettings, samples);
  const key = keyOf(parent, namespace, name);
  return {
    kind: "set",
    name,
    namespace,
    key,
    cluster: parent.cluster,
    resource,
    parent,
    expansion,
    installation: undefined,
  };
}

async function expansionOf(
  preview: Preview,
  set: Resource,
  installation: Installation,
  settings: Settings,
  samples: SamplesFile | undefined,
): Promise<Expansion> {
  const view = preview.tree.view();
  const ownSamples = own(samples?.bySet, applicationInfo(set.object).name) as Samples | undefined;
  const { applications, faults, ...generated } = await generate(
    preview,
    set,
    { installation, samples: ownSamples },
    view,
  );
  const unknowable = [...generated.unknowable, ...settings.clusterGaps];
  const knowsNoCluster = usesClusters(set.object.spec) && installation.clusters.length === 0;
  const withoutClusters = knowsNoCluster && generated.withoutClusters.length === 0
    ? [ONLY_LOCAL]
    : generated.withoutClusters;
  const isPartial = unknowable.length + withoutClusters.length > 0;
  const reads = [...view.reads];
  const unknown = isPartial ? reachOfTemplates(set.object.spec, preview.tree) : { reads: [], isOpen: false };
  const item = [...set.item ?? [], "spec", "template"];
  return {
    applications: applications.map((object) => ({ object, document: set.document, item })),
    faults,
    unknowable,
    withoutClusters,
    samplesFile: generated.sampled && samples?.file,
    reads,
    parameterFiles: reads.filter((path) => view.kind(path) === "file"),
    readsOfUnknown: unknown.reads,
    unknownMayReadAnything: unknown.isOpen,
    clusterFiles: settings.found.flatMap((it) => configuresApplicationSets(it.resource.object) ? it.files : []),
  };
}

/** `view` records what the set's git generators read in the previewed repository. */
async function generate(
  preview: Preview,
  set: Resource,
  given: { installation: Installation; samples: Samples | undefined },
  view: Tree,
): Promise<Generated & { faults: Fault[] }> {
  const { expandApplicationSet, unsupported } = await import("../applicationset/expand.ts");
  async function findTree(url: string, revision: string): Promise<Tree> {
    try {
      const query = { url, revision: revision || "HEAD", oneOfSeveral: true };
      const { tree } = await preview.session.repositories.find(query);
      return tree === preview.tree ? view : tree.view();
    } catch (error) {
      // Argo CD may have the network or the credentials that are lacking here, but not a revision that does not exist.
      if (!(error instanceof Failure) || error.faults.some(isNotFound)) throw error;
      throw unsupported(formatOnOneLine(error.faults[0]));
    }
  }
  try {
    return { ...await expandApplicationSet(set, { ...given, findTree }), faults: [] };
  } catch (error) {
    return { applications: [], unknowable: [], withoutClusters: [], faults: faultsOf(error, placeOf(set)) };
  }
}

/** Whether a set's spec, or a matrix or merge generator, has a clusters generator at any depth. */
function usesClusters(holder: unknown): boolean {
  return listAt(holder, ["generators"]).some((generator) =>
    own(generator, "clusters") !== undefined || usesClusters(own(generator, "matrix") ?? own(generator, "merge"))
  );
}
