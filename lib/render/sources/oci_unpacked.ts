// Argo CD unpacks an OCI image or a published chart, and goes on as if its files were those of a Git repository.

import { withOverrides } from "../../argocd/source_normalizing.ts";
import type { Mapping } from "../../base/data.ts";
import { Failure, faultsOf } from "../../base/fault.ts";
import type { Resource } from "../../manifest/resource.ts";
import { treeOfFiles } from "../../repository/files.ts";
import type { Files } from "../../repository/tar.ts";
import { Tree } from "../../repository/tree.ts";
import { inRemote, type Remote } from "../../repository/vendored.ts";
import { fieldsOf, NotPreviewable, type SourceRequest } from "./source.ts";

export interface Unpacked {
  files: Files;
  /** What stands for the commit: an image's digest, or a chart's version. */
  revision: string;
}

/** Calls `render` with a request for the unpacked files. Its faults name the remote, since no such files are in Git. */
export async function renderUnpacked(
  request: SourceRequest,
  remote: Remote,
  unpack: () => Promise<Unpacked>,
  render: (inner: SourceRequest) => Promise<Resource[]>,
): Promise<Resource[]> {
  try {
    const resources = await render(requestIn(await unpack(), request));
    return resources.map((it) => ({ ...it, origin: `${it.origin ?? it.document.source.file} in ${remote.url}` }));
  } catch (error) {
    const faults = faultsOf(error).map((fault) => inRemote(remote, fault));
    throw error instanceof NotPreviewable ? new NotPreviewable(faults) : new Failure(faults);
  }
}

function requestIn({ files, revision }: Unpacked, request: SourceRequest): SourceRequest {
  const { repoURL } = fieldsOf(request.source);
  const store = { ...treeOfFiles(files, "the archive").store, commit: revision };
  const tree = Tree.of(store);
  // Without `chart` and the scheme, the source no longer says that its files are still to be pulled.
  const { chart: _, ...written }: Mapping = { ...request.source, repoURL: repoURL.replace("oci://", "") };
  const application = request.application && { ...request.application, pathAnnotation: undefined };
  const source = application ? withOverrides(written, application, tree, () => request.settings().namespace) : written;
  return { ...request, application, source, tree, imageUrl: repoURL };
}
