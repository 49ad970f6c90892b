import { isMapping, type Mapping, merge, once } from "../../base/data.ts";
import { fail, mapAll } from "../../base/fault.ts";
import { parseDocument, placeOfField, splitDocuments } from "../../manifest/document.ts";
import { atField } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { resolvePath } from "../../repository/paths.ts";
import { isAbsent, suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import { CIPHERTEXT_START, macOf, type SopsFile, sopsFileOf } from "../../secrets/sops_file.ts";
import type { ChartRequest } from "./request.ts";

/** A value file is not a template, since charts put templates of their own in values. */
export interface ValueFile {
  path: string;
  text: string;
  /** Parses the file when it is first called, which working out inputs has no need of. */
  documents(): Mapping[];
  /** Set if SOPS encrypted it. */
  encrypted?: SopsFile;
}

/** Reads a chart's value files, but decrypts none. One that may be missing, and is, counts as empty. */
export function readValueFiles(request: ChartRequest, context: Context): ValueFile[] {
  const { resource, valueFiles, ignoreMissingValueFiles } = request;
  const { tree, dir, secretTracker } = context;
  return atField(resource, ["spec", "valueFiles"], () =>
    mapAll(valueFiles, (written): ValueFile => {
      if (written.includes("://")) fail(`the value file ${written} is a URL`, { hint: "Keep it in the repository." });
      const path = resolvePath(dir, written);
      if (ignoreMissingValueFiles && isAbsent(tree, path)) return { path, text: "", documents: () => [] };
      if (!tree.kind(path)) fail(`the value file "${path}" does not exist`, { hint: suggestPath(tree, path) });
      const file = tree.remember(`values\0${path}`, (view) => readValueFile(view, path));
      if (file.encrypted) secretTracker.noteRead(file.encrypted);
      return file;
    }));
}

/** The value files laid over each other, as Helm would. */
export function mergedValues(files: ValueFile[], { secretTracker }: Context): Mapping {
  return mapAll(files, ({ documents, encrypted }) => encrypted ? secretTracker.open(encrypted) : documents())
    .flat().reduce(merge, {});
}

function readValueFile(tree: Tree, path: string): ValueFile {
  const text = tree.text(path);
  const parts = once(() =>
    splitDocuments({ file: path, text }).map((document) => {
      const value = parseDocument(document).value ?? {};
      if (!isMapping(value)) fail("a value file has to be a mapping", placeOfField(document));
      return { text: document.text, value };
    })
  );
  const documents = (): Mapping[] => parts().map(({ value }) => value);
  if (!text.includes(CIPHERTEXT_START)) return { path, text, documents };

  const macs = new Set(documents().map(macOf));
  if (macs.size > 1) fail("has documents that SOPS did not encrypt together", { file: path, hint: "Split the file." });
  if (macOf(documents()[0]) === undefined) return { path, text, documents };
  // SOPS takes a file with an unknown extension for bytes, and keeps them under this one key in JSON.
  if (Object.keys(documents()[0]).join() === "data,sops" && text.startsWith("{") && !path.endsWith(".json")) {
    fail("was encrypted as a binary file", { file: path, hint: "Encrypt it with sops --input-type yaml." });
  }
  return { path, text, documents, encrypted: sopsFileOf(path, parts()) };
}
