import * as v from "valibot";
import { fail } from "../base/fault.ts";
import { fields, filledText, validate } from "../base/schema.ts";
import { type Document, parseDocument, placeOfField } from "../manifest/document.ts";
import { dirOf, resolvePath } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { macOf, type SopsFile, sopsFileOf } from "./sops_file.ts";

export const SECRETS_FILES = ["nyl-secrets.yaml", "nyl-secrets.json"];

/** The SOPS file that a nyl-secrets.yaml names for templates; undefined if it names none. */
export function readSecretsConfig(tree: Tree, config: string): SopsFile | undefined {
  return tree.remember(`secrets\0${config}`, (view) => {
    const document = documentAt(view, config);
    const schema = fields({ type: v.nullable(v.picklist(["sops", "null"])), path: v.optional(filledText) });
    const { type, path } = validate(schema, parseDocument(document).value, (at) => placeOfField(document, at));
    if (type !== "sops") return undefined;
    const file = resolvePath(dirOf(config), path ?? fail("path is missing", { file: config }));
    const secrets = documentAt(view, file);
    const { value } = parseDocument({ ...secrets, source: { ...secrets.source, secret: true } });
    if (macOf(value) === undefined) fail("is not a YAML or JSON file that SOPS encrypted", { file });
    return sopsFileOf(file, [{ text: secrets.text, value }]);
  });
}

function documentAt(tree: Tree, file: string): Document {
  const text = tree.text(file);
  return { source: { file, text }, offset: 0, text, portable: false };
}
