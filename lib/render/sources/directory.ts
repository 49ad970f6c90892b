import { SKIP_MARKER, sourceFolder } from "../../argocd/application_source.ts";
import { SETTING } from "../../argocd/setting_keys.ts";
import { DEFAULT_DIRECTORY_BYTES } from "../../argocd/source_settings.ts";
import { own } from "../../base/data.ts";
import { fail, mapAll } from "../../base/fault.ts";
import { type Document, parseDocument, splitDocuments } from "../../manifest/document.ts";
import { type Resource, resourcesIn } from "../../manifest/resource.ts";
import { applicationSigns, foreseeFrom } from "../../manifest/text_heuristics.ts";
import { expandBraces, segmentMatcher } from "../../repository/glob.ts";
import { below } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import { isLink } from "./detect.ts";
import { fieldsOf, type SourceKind, type SourceRequest, withoutRepeats } from "./source.ts";

const MANIFEST = /\.(yaml|yml|json|jsonnet)$/;

/** A folder of plain manifests, which are never templates. */
export const directorySource: SourceKind = {
  path: ({ source }) => sourceFolder(source),

  async inputs(request) {
    const texts: string[][] = [];
    for (const { file, text } of manifestsOf(request)) {
      texts.push(isJsonnet(file) ? (await import("./jsonnet.ts")).jsonnetTexts(request, file) : [text]);
    }
    return foreseeFrom(texts.flat().map(applicationSigns));
  },

  async render(request) {
    const manifests = manifestsOf(request);
    // Not in `mapAll`, which would make an error of Jsonnet that is only not previewable.
    const evaluated = new Map<string, Resource[]>();
    for (const { file } of manifests.filter(({ file }) => isJsonnet(file))) {
      evaluated.set(file, await (await import("./jsonnet.ts")).evaluateJsonnet(request, file));
    }
    return withoutRepeats(
      mapAll(manifests, (it) => evaluated.get(it.file) ?? resourcesOf(it, request)).flat(),
      request,
    );
  },
};

function isJsonnet(file: string): boolean {
  return file.endsWith(".jsonnet");
}

interface Manifest {
  file: string;
  text: string;
  /** In bytes. */
  size: number;
}

/** The files that Argo CD would read, in its order. */
function filesOf({ source, tree, notes }: SourceRequest): string[] {
  const root = sourceFolder(source);
  if (isLink(tree, root)) {
    const message = "is a symbolic link, which Argo CD does not follow in a source's path, so it deploys nothing";
    notes.warnings.push({ file: root, rule: "not-included", message, hint: "Name the folder that it leads to." });
    return [];
  }
  const { recurse, include, exclude } = fieldsOf(source).directory;
  const [included, excluded] = [include || "*", exclude].map(pathMatcher);
  // A link to a folder is not followed, and one that leads nowhere is passed over.
  return filesBelow(tree, root, () => recurse === true).map(({ path }) => path)
    .filter((file) => MANIFEST.test(file) && included(below(root, file)) && !excluded(below(root, file)))
    .filter((file) => leadsToFile(tree, file));
}

function leadsToFile(tree: Tree, path: string): boolean {
  const { links } = tree.locate(path);
  if (new Set(links).size < links.length && tree.kind(path) === undefined) {
    fail("is a symbolic link that leads round in a circle", { file: path });
  }
  return tree.kind(path) === "file";
}

function manifestsOf(request: SourceRequest): Manifest[] {
  const { files = filesOf(request), tree } = request;
  const manifests = mapAll(files, (file) => readManifest(tree, file))
    .filter(({ text }) => !text.includes(SKIP_MARKER));
  const plain = manifests.filter(({ file }) => !isJsonnet(file));
  if (request.application) refuseOversize(plain, request);
  return request.argoCd?.disabledTools.includes("jsonnet") ? plain : manifests;
}

function refuseOversize(manifests: Manifest[], { argoCd, settings }: SourceRequest): void {
  const total = manifests.reduce((sum, { size }) => sum + size, 0);
  // A lower limit than the default is given to every source, unasked.
  if (!argoCd && total <= DEFAULT_DIRECTORY_BYTES) return;
  const limit = settings().directoryBytes;
  if (limit === 0 || total <= limit) return;
  fail(`its manifests add up to ${total} bytes, and Argo CD reads at most ${limit}`, {
    hint: `Split the Application, or raise ${SETTING.directoryBytes} in argocd-cmd-params-cm.`,
  });
}

/** Here `*` matches slashes too, and braces without a comma hold a single choice, even in `{1..3}`. */
function pathMatcher(pattern: string): (path: string) => boolean {
  const tests = expandBraces(pattern.replace(/(?<!\\)\{([^{},]*)\}/g, "$1")).map(segmentMatcher);
  return (path) => tests.some((test) => test(path));
}

/** Argo CD takes UTF-16 by its byte order mark, and refuses no byte. */
function readManifest(tree: Tree, file: string): Manifest {
  const bytes = tree.bytes(file);
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return { file, size: bytes.length, text: new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n") };
}

function resourcesOf({ file, text }: Manifest, { notes }: SourceRequest): Resource[] {
  const documents = splitDocuments({ file, text });
  if (file.endsWith(".json")) {
    requireJson({ file, text });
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

/** Argo CD reads such a file as JSON and nothing else, so a comment or a last comma fails it. */
function requireJson({ file, text }: Pick<Manifest, "file" | "text">): void {
  try {
    JSON.parse(text);
  } catch {
    fail("has to hold one JSON object", { file, hint: "Mend or exclude it. Several objects go into a List." });
  }
}

function startsWithObject(documents: Document[]): boolean {
  try {
    const first = documents.values().map((it) => parseDocument(it).value).find((it) => it !== null && it !== undefined);
    return Boolean(own(first, "kind"));
  } catch {
    return false;
  }
}
