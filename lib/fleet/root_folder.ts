// A root that is a folder stands for the manifests in it. It may be a whole repository, so it also holds files that are
// no manifests, and the manifests of the Applications whose folders lie inside it. Neither belongs to the root.

import { isToolFolder, SKIP_MARKER } from "../argocd/application_source.ts";
import { decodeLeniently, REPLACEMENT_CHARACTER } from "../base/text.ts";
import { type KubeObject, readResources } from "../manifest/resource.ts";
import { applicationSigns, foreseeFrom } from "../manifest/text_heuristics.ts";
import { isCovered, nameOf } from "../repository/paths.ts";
import { filesBelow } from "../repository/select.ts";
import type { Tree } from "../repository/tree.ts";

export interface FolderFiles {
  /** The manifests that hold Applications, ApplicationSets or what those depend on. The walk starts from these. */
  forArgoCd: string[];
  /** The files that may hold other manifests. */
  others: string[];
}

export const MANIFEST_EXTENSION = /\.(ya?ml|json)$/;
/** A file with one of these is rendered by nyl, as a root of its own or through an Application. */
const NYL_KIND = /^kind:\W*(NylRelease|ApplicationGenerator)\b/m;
const API_VERSION_AT_TOP = /^["']?apiVersion["']?\s*:/m;
/** A tag of Jinja or of a Go template that stands outside quotes, where it is not YAML. */
const TEMPLATE_TAG = /^\s*(?:- )?\{[{%]|: \{\{/m;

/** The manifests in a folder, without those in hidden folders, charts and kustomizations. */
export function filesOfFolder(tree: Tree, dir: string, recurse: boolean): FolderFiles {
  return tree.view().remember(`root folder\0${dir}\0${recurse}`, (view) => {
    const isSearched = (inner: string): boolean =>
      recurse && !nameOf(inner).startsWith(".") && !isToolFolder(view, inner);
    const files: FolderFiles = { forArgoCd: [], others: [] };
    for (const { path } of filesBelow(view, dir, isSearched)) {
      if (!MANIFEST_EXTENSION.test(path) || view.kind(path) !== "file") continue;
      const text = legibleText(view, path);
      if (!text.includes("apiVersion") || text.includes(SKIP_MARKER) || NYL_KIND.test(text)) continue;
      const { mayHoldApplications, mayConfigureSets } = foreseeFrom([applicationSigns(text)]);
      if (!mayHoldApplications && !mayConfigureSets) files.others.push(path);
      else if (API_VERSION_AT_TOP.test(text) || parsedObjects(path, text).length > 0) files.forArgoCd.push(path);
    }
    return files;
  });
}

/** Of the folder's other files, the manifests that no Application reads. */
export function ownManifests(tree: Tree, { others }: FolderFiles, readByApplications: ReadonlySet<string>): string[] {
  const view = tree.view();
  return others.filter((file) =>
    !isCovered(file, readByApplications) && isMeantAsManifest(file, legibleText(view, file))
  );
}

/**
 * Whether a file is a Kubernetes manifest, and not a playbook that embeds one or another tool's template. One that only
 * has a slip in its YAML counts, so that the slip is reported.
 */
export function isMeantAsManifest(file: string, text: string): boolean {
  return (API_VERSION_AT_TOP.test(text) && !TEMPLATE_TAG.test(text)) || parsedObjects(file, text).length > 0;
}

/** The Kubernetes objects in a text. There are none if any part of it is something else. */
export function parsedObjects(file: string, text: string): KubeObject[] {
  try {
    return readResources({ file, text }).map(({ object }) => object);
  } catch {
    return [];
  }
}

/** A file's text without the bytes that are not UTF-8. That way even UTF-16 shows what it holds. */
export function legibleText(tree: Tree, file: string): string {
  const { text, isDamaged } = decodeLeniently(tree.bytes(file));
  return isDamaged ? text.replaceAll(REPLACEMENT_CHARACTER, "") : text;
}
