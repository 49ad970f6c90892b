// A fleet often holds the Application that deploys its own root. That Application is no second member: it is the root.

import { HOME_CLUSTER } from "../argocd/clusters.ts";
import { emitJson } from "../manifest/emit.ts";
import { sameType } from "../manifest/identity.ts";
import { metadataText, type Resource } from "../manifest/resource.ts";
import type { Application, Root } from "./member.ts";
import type { MemberResult } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import { renderMember } from "./render.ts";
import type { RootTarget } from "./root_config.ts";

/**
 * Whether an Application deploys the root itself. The same path is not enough, since one file, chart or kustomization
 * may serve several clusters or several levels of a fleet.
 */
export async function deploysRoot(
  preview: Preview,
  application: Application,
  root: Root,
  target: RootTarget,
): Promise<boolean> {
  const [{ inputs, job }, ...otherSources] = application.sources;
  const [rootSource] = root.sources;
  if (otherSources.length > 0 || inputs.repository !== rootSource.inputs.repository || inputs.path !== target.path) {
    return false;
  }
  // Whatever renders a kustomization or a chart, its output tells.
  const isToldByOutput = target.kind === "kustomization" || target.kind === "chart";
  if (inputs.kind !== rootSource.inputs.kind && (inputs.kind === "nyl" || !isToldByOutput)) return false;
  if (application.cluster.id !== HOME_CLUSTER.id) return false;

  // The root's variables are those of its Application, with the command line's laid over them.
  if (inputs.kind === "nyl") return inputs.nyl === undefined || hasVariablesOfRoot(application, root);
  // A folder that is searched less deeply than the Application's would lose manifests.
  if (target.kind === "folder") return target.recurse || !emitJson(job.source).includes('"recurse":true');
  const { parent } = application;
  const definition = parent.kind === "set" ? parent.resource : application.resource;
  const { resources } = await renderMember(preview, application);
  return resources.some((it) => isSameObject(it, definition));
}

/** Whether the root is rendered with every variable that the Application sets, if only with another value. */
function hasVariablesOfRoot({ sources: [own] }: Application, { sources: [root] }: Root): boolean {
  const rootEnv = root.inputs.nyl?.env ?? {};
  return Object.keys(own.inputs.nyl?.env ?? {}).every((name) => Object.hasOwn(rootEnv, name));
}

function isSameObject(a: Resource, b: Resource): boolean {
  return sameType(a.object, b.object) && metadataText(a.object, "name") === metadataText(b.object, "name");
}

/** Whether two results hold the same objects. An Application's values or patches may make more of the root's folder. */
export function haveSameObjects(a: MemberResult, b: MemberResult): boolean {
  const textOf = ({ resources }: MemberResult): string => emitJson(resources.map(({ object }) => object));
  return textOf(a) === textOf(b);
}
