import { kustomizeBuild } from "../../kustomize/build.ts";
import { withRemotes } from "../../kustomize/fetch.ts";
import type { Work } from "../../manager/controller.ts";
import { readOutput } from "../../manifest/output.ts";
import { metadataText, type Resource } from "../../manifest/resource.ts";
import { capabilityArguments } from "../../project/capabilities.ts";
import { noteAskedApis } from "../../project/custom_apis.ts";
import { obtainRemote, vendorOf } from "../../project/vendor.ts";
import { folderOf } from "./references.ts";

/** Kustomize sees no file outside the repository, so charts and files outside a kustomization's folder need no option. */
export async function buildKustomization(resource: Resource, { context }: Work): Promise<Resource[]> {
  const { session, notes, secretTracker } = context;
  const local = folderOf(resource, context);
  const folder = await withRemotes(local, session, (remote, fetch) => obtainRemote(vendorOf(context), remote, fetch));
  if (folder.charts.size > 0) await noteAskedApis(folder.files, context, () => context.project().settings);
  const helmFlags = (): string[] => capabilityArguments(session, () => context.project().settings, {}, "--helm-");
  const { text, mayBeRandom } = await kustomizeBuild({ folder, helmFlags }, session);
  notes.mayBeRandom ||= mayBeRandom;
  secretTracker.record({ text });
  const defaultNamespace = metadataText(resource.object, "namespace") ?? resource.defaultNamespace;
  return readOutput(text, resource).map((it) => ({ ...it, defaultNamespace }));
}
