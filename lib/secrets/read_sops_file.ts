// Reads, without a key, the files that KSOPS and helm-secrets would decrypt in Argo CD.

import { isMapping } from "../base/data.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import type { Tree } from "../repository/tree.ts";
import { macOf, type SopsFile, sopsFileOf } from "./sops_file.ts";

/** A file of YAML or JSON. Undefined if SOPS has not encrypted it. */
export function readSopsFile(tree: Tree, file: string): SopsFile | undefined {
  return tree.remember(`sops file\0${file}`, (view) => {
    const parts = splitDocuments({ file, text: view.text(file), secret: true })
      .map((document) => ({ text: document.text, value: parseDocument(document).value }))
      .filter(({ value }) => isMapping(value));
    return parts.length > 0 && parts.every(({ value }) => macOf(value)) ? sopsFileOf(file, parts) : undefined;
  });
}

/** A file of `KEY=value` lines, as one document. Undefined if SOPS has not encrypted it. */
export function readSopsEnvFile(tree: Tree, file: string): SopsFile | undefined {
  const text = tree.text(file);
  const pairs = Array.from(text.matchAll(/^([^#=\n]+)=(.*)$/gm), ([, key, value]) => [key, value]);
  if (!pairs.some(([key]) => key === "sops_mac")) return undefined;
  const document = Object.fromEntries(pairs.filter(([key]) => !key.startsWith("sops_")));
  return { file, text, documents: [document], recipients: "" };
}
