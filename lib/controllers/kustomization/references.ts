import { failIfAny } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { isPinned } from "../../helm/remote.ts";
import { type KustomizationFolder, readKustomization } from "../../kustomize/folder.ts";
import type { Loaded } from "../../load/load.ts";
import type { FileReference } from "../../manager/controller.ts";
import { atField, type Resource, validateResource } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { vendorFolder } from "../../project/vendor.ts";
import { resolvePath } from "../../repository/paths.ts";
import { vendoredPaths } from "../../repository/vendored.ts";
import { contentsOfFiles, nested, signsOfNesting } from "../nesting.ts";
import { kustomizationSchema } from "./schema.ts";

/** The kustomization that a resource names, with all the files that it reads. */
export function folderOf(resource: Resource, { tree, dir }: Context): KustomizationFolder {
  const { spec } = validateResource(kustomizationSchema(), resource);
  return atField(resource, ["spec", "path"], () => {
    const folder = readKustomization(tree, resolvePath(dir, spec.path));
    failIfAny(folder.unsupported);
    return folder;
  });
}

export function kustomizationReferences(resource: Resource, loaded: Loaded): FileReference[] {
  const { context } = loaded;
  const { file, files, wanted, charts } = folderOf(resource, context);
  const references: FileReference[] = Array.from(files.keys(), (path) => ({ path }));
  // Charts are told the cluster's version from nyl.toml, and a remote base may have charts.
  if (charts.size > 0 || wanted.size > 0) references.push({ path: vendorFolder(context) });

  for (const { remote } of wanted.values()) {
    const moves = remote.type === "kustomization" && !isPinned(remote.version!) &&
      !context.tree.kind(vendoredPaths(vendorFolder(context), remote).lock);
    if (moves) references.push({ unknown: `a base of ${file} follows a Git branch, perhaps of this repository` });
  }
  const signs = signsOfNesting(context);
  const nesting = files.entries().find(([, content]) => signs.test(decodeOutput(content)));
  return [...references, contentsOfFiles(files), ...nesting ? nested(nesting[0], loaded) : []];
}
