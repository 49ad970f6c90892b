// Argo CD's own kinds of source know nothing of nyl.toml. Previews take from the one above their root file what Argo CD
// would know from its cluster and its settings.

import type { Chart } from "../../helm/chart.ts";
import { capabilityArguments } from "../../project/capabilities.ts";
import { noteAskedApis } from "../../project/custom_apis.ts";
import type { Settings } from "../../project/project_file.ts";
import { type Vendor, vendorFolderFor } from "../../project/vendor.ts";
import type { SourceRequest } from "./source.ts";

export function clusterSettings({ root }: SourceRequest): Settings {
  return { kubernetes: root?.kubernetes };
}

/** What a chart is told about the cluster. A source's own fields come first. */
export function clusterArguments(
  request: SourceRequest,
  { kubeVersion, apiVersions }: { kubeVersion: string; apiVersions: string[] },
  prefix?: string,
): string[] {
  if (request.wrapper) return request.wrapper.flags;
  const own = { kubeVersion: kubeVersion || undefined, apiVersions: apiVersions.length > 0 ? apiVersions : undefined };
  return capabilityArguments(request.session, () => clusterSettings(request), own, prefix);
}

/** A source's own list of APIs takes the place of the cluster's, and so answers every question. */
export async function noteQuestions(
  chart: Chart,
  request: SourceRequest,
  own: { apiVersions: string[] },
): Promise<void> {
  if (own.apiVersions.length === 0) await noteAskedApis(chart, request, () => clusterSettings(request));
}

/** They share the root file's vendor folder. */
export function vendorFor(request: SourceRequest): Vendor {
  const { session, previewed, root, modes, notes } = request;
  return { session, tree: previewed, folder: vendorFolderFor(previewed, root?.dir ?? "."), modes, notes };
}

/** A source with remotes depends on what is vendored. */
export function recordVendorFolder(request: SourceRequest): void {
  request.previewed.kind(vendorFor(request).folder);
}
