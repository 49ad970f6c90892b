// A source whose URL starts with oci://. Argo CD unpacks the image, and goes on as if that were a Git repository.

import { isMapping, type Mapping } from "../../base/data.ts";
import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { remoteChart } from "../../helm/remote.ts";
import type { Resource } from "../../manifest/resource.ts";
import type { Session } from "../../project/session.ts";
import { treeOfFiles } from "../../repository/files.ts";
import { type Image, ImageIsChart, pullImage, unpackImage } from "../../repository/oci_image.ts";
import { Tree } from "../../repository/tree.ts";
import { inRemote, type Remote, vendoredPaths } from "../../repository/vendored.ts";
import { withOverrides } from "../../argocd/source_normalizing.ts";
import type { RenderJob } from "../job.ts";
import { helmSource } from "./helm.ts";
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
        await (mayBeChart(request.source) ? pullUnlessChart(request, remote) : pull(request, remote, false));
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

function mayBeChart(source: Mapping): boolean {
  const namesOtherTool = ["kustomize", "directory", "plugin"].some((section) => isMapping(source[section]));
  return !namesOtherTool && /^\.?\/?$/.test(fieldsOf(source).path);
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
  const { application, session, settings } = request;
  try {
    const tree = treeOf(await unpackImage(archive));
    // Without its scheme, the URL no longer says that the files are still to be pulled.
    const { chart: _, ...written }: Mapping = { ...request.source, repoURL: remote.url.replace("oci://", "") };
    const source = application ? withOverrides(written, application, tree, () => settings().namespace) : written;
    const kind = await kindIn(source, tree, request, session);
    const resources = await kind.render({ ...request, source, tree, imageUrl: fieldsOf(request.source).repoURL });
    return resources.map((it) => ({ ...it, origin: `${it.origin ?? it.document.source.file} in ${remote.url}` }));
  } catch (error) {
    const faults = faultsOf(error).map((fault) => inRemote(remote, fault));
    throw error instanceof NotPreviewable ? new NotPreviewable(faults) : new Failure(faults);
  }
}

/** The digest stands for the commit. */
function treeOf({ digest, files, links }: Image): Tree {
  if (links.length > 0) {
    throw new NotPreviewable([{ file: links[0], message: "is a symbolic link, and nyl follows none in an image" }]);
  }
  const store = { ...treeOfFiles(files, "the image").store, commit: digest };
  return Tree.of(store);
}
