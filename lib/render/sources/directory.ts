import { SKIP_MARKER, sourceFolder } from "../../argocd/application_source.ts";
import { own } from "../../base/data.ts";
import { fail, mapAll } from "../../base/fault.ts";
import { type Document, parseDocument, splitDocuments } from "../../manifest/document.ts";
import { type Resource, resourcesIn } from "../../manifest/resource.ts";
import { applicationSigns, foreseeFrom } from "../../manifest/text_heuristics.ts";
import { expandBraces, segmentMatcher } from "../../repository/glob.ts";
import { below } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import { fieldsOf } from "./schema.ts";
import { NotPreviewable, type SourceKind, type SourceRequest, withoutRepeats } from "./source.ts";

const MANIFEST = /\.(yaml|yml|json|jsonnet)$/;

/** A folder of plain manifests, which are never templates. */
export const directorySource: SourceKind = {
  path: ({ source }) => sourceFolder(source),

  inputs(request) {
    return foreseeFrom(manifestsOf(request).map(({ text }) => applicationSigns(text)));
  },

  render(request) {
    return Promise.resolve(
      withoutRepeats(mapAll(manifestsOf(request), (it) => resourcesOf(it, request)).flat(), request),
    );
  },
};

interface Manifest {
  file: string;
  text: string;
}

/** The files that Argo CD would read, in its order. */
function filesOf({ source, tree }: SourceRequest): string[] {
  const root = sourceFolder(source);
  const { recurse, include, exclude } = fieldsOf(source).directory;
  const [included, excluded] = [include || "*", exclude].map(pathMatcher);
  // A link to a folder is not followed, and one that leads nowhere is passed over.
  return filesBelow(tree, root, () => recurse === true).map(({ path }) => path)
    .filter((file) => MANIFEST.test(file) && included(below(root, file)) && !excluded(below(root, file)))
    .filter((file) => tree.kind(file) === "file");
}

function manifestsOf(request: SourceRequest): Manifest[] {
  const { files = filesOf(request), tree } = request;
  const manifests = mapAll(files, (file) => ({ file, text: textOf(tree, file) }))
    .filter(({ text }) => !text.includes(SKIP_MARKER));
  const jsonnet = manifests.find(({ file }) => file.endsWith(".jsonnet"));
  if (jsonnet) throw new NotPreviewable([{ file: jsonnet.file, message: "is Jsonnet, which nyl does not run" }]);
  return manifests;
}

/** Here `*` matches slashes too, and braces may hold a single choice. */
function pathMatcher(pattern: string): (path: string) => boolean {
  const tests = expandBraces(pattern).map((it) => segmentMatcher(it.replace(/(?<!\\)\{([^{}]*)\}/g, "$1")));
  return (path) => tests.some((test) => test(path));
}

/** Argo CD takes UTF-16 by its byte order mark, and refuses no byte. */
function textOf(tree: Tree, file: string): string {
  const bytes = tree.bytes(file);
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}

function resourcesOf({ file, text }: Manifest, { notes }: SourceRequest): Resource[] {
  const documents = splitDocuments({ file, text });
  if (file.endsWith(".json")) {
    if (documents.length !== 1) fail("has to hold one JSON object", { file, hint: "Exclude it, or make it a List." });
  } else if (
    !["apiVersion:", "kind:", "metadata:"].every((key) => text.includes(key)) && !startsWithObject(documents)
  ) {
    // Other YAML, such as a file of values, may lie among the manifests.
    if (/^apiVersion:/m.test(text) && /^metadata:/m.test(text)) {
      const message = "Argo CD passes over this manifest without a word, because it has no kind";
      notes.warnings.push({ file, rule: "not-included", message, hint: "Add the kind, or exclude the file." });
    }
    return [];
  }
  return mapAll(documents, resourcesIn).flat();
}

function startsWithObject(documents: Document[]): boolean {
  try {
    const first = documents.values().map((it) => parseDocument(it).value).find((it) => it !== null && it !== undefined);
    return Boolean(own(first, "kind"));
  } catch {
    return false;
  }
}
