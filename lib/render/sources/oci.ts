// A source whose URL starts with oci://. Argo CD unpacks the image, and goes on as if that were a Git repository.

import { hasDiscovery } from "../../argocd/config_management_plugin.ts";
import { SETTING } from "../../argocd/setting_keys.ts";
import type { SourceSettings } from "../../argocd/source_settings.ts";
import { isMapping, type Mapping } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { remoteChart } from "../../helm/remote.ts";
import type { Resource } from "../../manifest/resource.ts";
import type { Session } from "../../project/session.ts";
import { ImageIsChart, pullImage, unpackImage } from "../../repository/oci_image.ts";
import type { Tree } from "../../repository/tree.ts";
import { type Remote, vendoredPaths } from "../../repository/vendored.ts";
import type { RenderJob } from "../job.ts";
import { helmSource } from "./helm.ts";
import { renderUnpacked, type Unpacked } from "./oci_unpacked.ts";
import { vendorFor } from "./project.ts";
import { usingRemotes } from "./remotes.ts";
import { fieldsOf, NotPreviewable, pathOf, type SourceKind, type SourceRequest } from "./source.ts";

/** The kind of a source whose files are at hand. */
type KindIn = (source: Mapping, tree: Tree, job: RenderJob, session: Session) => Promise<SourceKind>;

export function ociSource(kindIn: KindIn): SourceKind {
  return {
    path: ({ source }) => pathOf(source),

    async inputs(request) {
      // What is in the image is not known yet, and may turn out to depend on a setting.
      request.settings();
      // A published chart reads all that an image can: vendored copies, nyl.toml, and the files of other sources.
      return { ...await helmSource.inputs(request), mayHaveCharts: true };
    },

    standIns: helmSource.standIns,

    async render(request) {
      const remote = imageOf(request);
      const archive =
        await (isForHelmIfChart(request) ? pullUnlessChart(request, remote) : pull(request, remote, false));
      return await (archive ? renderImage(request, remote, archive, kindIn) : helmSource.render(request));
    },
  };
}

type ImageRemote = Remote & { version: string };

function imageOf({ source }: SourceRequest): ImageRemote {
  const { repoURL, targetRevision } = fieldsOf(source);
  if (!/^oci:\/\/[^\s/@]+\/[\w./-]+$/.test(repoURL)) {
    fail("repoURL is not the URL of an image", {
      hint: "Write oci://HOST/NAME, with no credentials, and give the tag or the digest as targetRevision.",
    });
  }
  return { type: "image", url: repoURL.replace(/\/+$/, ""), version: targetRevision || "*" };
}

/** Whether the source goes straight to Helm if the image is a chart. */
function isForHelmIfChart({ source, session, settings }: SourceRequest): boolean {
  const namesOtherTool = ["kustomize", "directory", "plugin"].some((section) => isMapping(source[section]));
  const mayBeClaimed = !isMapping(source.helm) && [...settings().plugins, ...session.plugins].some(hasDiscovery);
  return !namesOtherTool && !mayBeClaimed && /^\.?\/?$/.test(fieldsOf(source).path);
}

function pull(request: SourceRequest, remote: ImageRemote, refusesChart: boolean): Promise<Uint8Array> {
  const fetch = (afresh: boolean): Promise<Uint8Array> => pullImage({ remote, afresh, refusesChart }, request.session);
  return usingRemotes(request, (obtain) => obtain(remote, fetch));
}

/** Undefined for what is left to helm: a chart, or an image that nyl cannot get and that may be one. */
async function pullUnlessChart(request: SourceRequest, remote: ImageRemote): Promise<Uint8Array | undefined> {
  const { tree, folder } = vendorFor(request);
  if (tree.kind(vendoredPaths(folder, remoteChart(remote.url, undefined, remote.version)).lock)) return undefined;
  try {
    return await pull(request, remote, true);
  } catch (error) {
    // helm may have a cached copy, or a login in a keychain.
    if (error instanceof ImageIsChart || error instanceof NotPreviewable) return undefined;
    throw error;
  }
}

async function renderImage(
  request: SourceRequest,
  remote: Remote,
  archive: Uint8Array,
  kindIn: KindIn,
): Promise<Resource[]> {
  async function unpack(): Promise<Unpacked> {
    const { digest, layerType, files, links: [link] } = await unpackImage(archive);
    requireLayerType(layerType, request.settings());
    if (link === undefined) return { files, revision: digest };
    throw new NotPreviewable([{ file: link, message: "is a symbolic link, and nyl follows none in an image" }]);
  }
  return await renderUnpacked(request, remote, unpack, async (inner) => {
    const kind = await kindIn(inner.source, inner.tree, inner, inner.session);
    return await kind.render(inner);
  });
}

const DEFAULT_LAYER_TYPES = [
  "application/vnd.oci.image.layer.v1.tar",
  "application/vnd.oci.image.layer.v1.tar+gzip",
  "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
];

/** An Argo CD whose settings are not known may have been told to take other types. */
function requireLayerType(type: string, { ociLayerTypes, hasConfigMap }: SourceSettings): void {
  if ((ociLayerTypes ?? DEFAULT_LAYER_TYPES).includes(type)) return;
  const message = `Argo CD takes a layer of the type ${type} only if ${SETTING.ociLayerTypes} lists it`;
  if (ociLayerTypes || hasConfigMap) fail(message, { hint: "Add it in argocd-cmd-params-cm." });
  throw new NotPreviewable([{ message: `${message}. If yours does, say so under [argocd.settings] in nyl.toml` }]);
}
