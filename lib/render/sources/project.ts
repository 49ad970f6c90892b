// Argo CD's own kinds of source know nothing of nyl.toml. Previews take from the one above their root file what Argo CD
// would know from its cluster and its settings.

import { capabilityArguments } from "../../project/capabilities.ts";
import { findUpwards, loadProject, type Project, readProjectFile } from "../../project/project.ts";
import { PROJECT_FILE } from "../../project/project_file.ts";
import { type Vendor, vendorFolderOf } from "../../project/vendor.ts";
import type { SourceRequest } from "./source.ts";

export function projectFor({ previewed, root }: SourceRequest): Pick<Project, "file" | "settings"> {
  const file = findUpwards(previewed, root?.dir ?? ".", [PROJECT_FILE]);
  if (file === undefined) return { settings: {} };
  const { settings, profiles } = readProjectFile(previewed, file);
  return root && profiles.has(root.profile) ? loadProject(previewed, file, root.profile) : { file, settings };
}

/** What a chart is told about the cluster. A source's own fields come first. */
export function clusterArguments(
  request: SourceRequest,
  { kubeVersion, apiVersions }: { kubeVersion: string; apiVersions: string[] },
  prefix?: string,
): string[] {
  if (request.wrapper) return request.wrapper.flags;
  const own = { kubeVersion: kubeVersion || undefined, apiVersions: apiVersions.length > 0 ? apiVersions : undefined };
  return capabilityArguments(request.session, () => projectFor(request).settings, own, prefix);
}

/** They share the root file's vendor folder. */
export function vendorFor(request: SourceRequest): Vendor {
  const { session, previewed, root, modes, notes } = request;
  return { session, tree: previewed, folder: vendorFolderOf(root?.dir ?? ".", projectFor(request)), modes, notes };
}

/** A source with remotes depends on what is vendored. */
export function recordVendorFolder(request: SourceRequest): void {
  request.previewed.kind(vendorFor(request).folder);
}
