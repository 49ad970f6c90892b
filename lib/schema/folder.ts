import { join, resolve } from "node:path";
import { fail, mapAll } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { splitDocuments } from "../manifest/document.ts";
import { type KubeObject, resourcesIn } from "../manifest/resource.ts";
import { MANIFEST_NAME } from "../manifest/text_heuristics.ts";
import { nameOf, sortPaths } from "../repository/paths.ts";
import { select } from "../repository/select.ts";
import { diskStore } from "../repository/store.ts";
import { Tree } from "../repository/tree.ts";
import { isDefinition } from "./custom.ts";

const DEFINITION_KIND = /\bkind\W+CustomResourceDefinition\b/;

/** The CRDs in the files at any depth of a folder, which `written` names from `cwd`. All else in it is passed over. */
export function readDefinitions(cwd: string, written: string): KubeObject[] {
  const tree = Tree.of(diskStore(realFolder(cwd, written)));
  const files = sortPaths(select(tree, ".", "**").files)
    .filter((path) => MANIFEST_NAME.test(nameOf(path)) && DEFINITION_KIND.test(decodeOutput(tree.bytes(path))));
  const objects = mapAll(files, (path) => {
    const documents = splitDocuments({ file: join(written, path), text: tree.text(path) });
    return documents.filter(({ text }) => DEFINITION_KIND.test(text)).flatMap(resourcesIn);
  }).flat().map(({ object }) => object).filter(isDefinition);
  if (objects.length > 0) return objects;
  fail("holds no CustomResourceDefinition", {
    file: written,
    hint: "Save a cluster's with: kubectl get crds -o yaml > crds.yaml",
  });
}

function realFolder(cwd: string, written: string): string {
  const path = resolve(cwd, written);
  const real = host.lstat(path) && host.realPath(path);
  return real && host.lstat(real)?.kind === "dir" ? real : fail("is not a folder", { file: written });
}
