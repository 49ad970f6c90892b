import { isMapping, type Mapping, merge } from "../../base/data.ts";
import { fail, mapAll } from "../../base/fault.ts";
import { parseDocument, placeOfField, splitDocuments } from "../../manifest/document.ts";
import { atField } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { resolvePath } from "../../source/paths.ts";
import { suggestPath } from "../../source/select.ts";
import type { Tree } from "../../source/tree.ts";
import type { ChartRequest } from "./request.ts";

export function valueFilePaths({ resource, valueFiles }: ChartRequest, { tree, dir }: Context): string[] {
  return atField(resource, ["spec", "valueFiles"], () =>
    mapAll(valueFiles, (written) => {
      if (written.includes("://")) fail(`the value file ${written} is a URL`, { hint: "Keep it in the repository." });
      const path = resolvePath(dir, written);
      if (!tree.kind(path)) fail(`the value file "${path}" does not exist`, { hint: suggestPath(tree, path) });
      return path;
    }));
}

/** The value files laid over each other, as Helm would. They are not templates, since charts put their own in them. */
export function fileValues(request: ChartRequest, context: Context): Mapping {
  return mapAll(valueFilePaths(request, context), (path) => readValues(context.tree, path)).flat().reduce(merge, {});
}

function readValues(tree: Tree, file: string): Mapping[] {
  return tree.remember(`values\0${file}`, (view) =>
    splitDocuments({ file, text: view.text(file) }).map((document) => {
      const value = parseDocument(document).value ?? {};
      return isMapping(value) ? value : fail("a value file has to be a mapping", placeOfField(document));
    }));
}
