import { type Mapping, own, textAt } from "../base/data.ts";
import { fail, mapAll } from "../base/fault.ts";
import { type Document, lineMapOf, parseDocument, placeOfField } from "../manifest/document.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { type Resource, resourcesIn } from "../manifest/resource.ts";
import { mayBeAlias } from "../project/alias.ts";
import type { Context } from "../project/context.ts";
import { asCiphertext, CIPHERTEXT_START, macOf, sopsFileOf } from "../secrets/sops_file.ts";

interface Encrypted {
  document: Document;
  text: string;
  value: Mapping;
}

/** The resources of a templated manifest, decrypted where SOPS encrypted them. `written` is the file's own text. */
export function readManifest(documents: Document[], written: string, context: Context): Resource[] {
  const source = documents[0]?.source;
  if (!source?.text.includes(CIPHERTEXT_START)) return mapAll(documents, resourcesIn).flat();
  const encrypted = mapAll(documents, encryptedIn).flat();
  const opened = new Map<Document, Document>();
  // A file may have been put together from several that were encrypted one by one.
  for (const group of Map.groupBy(encrypted, ({ value }) => macOf(value)).values()) {
    const ours = group.filter((it) => isForNylToDecrypt(it, context));
    if (ours.length === 0) continue;
    mapAll(group, (it) => refuseTemplated(it, written));
    const file = sopsFileOf(source.file, group);
    context.secretTracker.noteRead(file);
    const contents = context.secretTracker.open(file);
    for (const it of ours) opened.set(it.document, documentFor(contents[group.indexOf(it)], it.document, context));
  }
  return mapAll(documents, (document) => resourcesIn(opened.get(document) ?? document)).flat();
}

function encryptedIn(document: Document): Encrypted[] {
  const { text } = document;
  const value = text.includes(CIPHERTEXT_START) && parseDocument(document).value;
  return macOf(value) === undefined ? [] : [{ document, text, value: withClearKind(value as Mapping, document) }];
}

/**
 * By default SOPS encrypts every value, and previews have to know the kind without the key. The lengths tell a Secret,
 * which is the only kind of six letters in `v1`.
 */
function withClearKind(value: Mapping, document: Document): Mapping {
  const [apiVersion, kind] = [asCiphertext(value.apiVersion), asCiphertext(value.kind)];
  if (!apiVersion && !kind) return value;
  if (apiVersion?.length === "v1".length && kind?.length === "Secret".length) {
    return { ...value, apiVersion: "v1", kind: "Secret" };
  }
  fail("SOPS has encrypted the resource's apiVersion or kind", {
    ...placeOfField(document),
    hint: "Encrypt only its values, as with sops --encrypted-regex '^(data|stringData)$'.",
  });
}

/** A custom resource is left as it is, since an operator in the cluster may hold its key. */
function isForNylToDecrypt({ value, document }: Encrypted, context: Context): boolean {
  const [apiVersion, kind] = [textAt(value, ["apiVersion"]), textAt(value, ["kind"])];
  if (apiVersion === undefined || kind === undefined) return false;
  if (!mayBeAlias(apiVersion) || own(context.project().settings.aliases, `${apiVersion}/${kind}`)) return true;
  if (!/sops/i.test(apiVersion + kind)) {
    const message = `the ${kind} is deployed as SOPS encrypted it, since nyl decrypts no custom resource`;
    const hint = "Unless an operator decrypts it, give it its values with {{ secrets.KEY }}.";
    context.notes.warnings.push({ ...placeOfField(document), rule: "encrypted", message, hint });
  }
  return false;
}

/** sops would refuse it, which a preview, without the key, would never find out. */
function refuseTemplated({ document, text, value }: Encrypted, written: string): void {
  if (written.includes(text.trim()) || own(value.sops, "mac_only_encrypted") === true) return;
  fail("a template changes a document that SOPS has signed", {
    ...placeOfField(document),
    hint: "Take the tags out, or encrypt with mac_only_encrypted: true in .sops.yaml.",
  });
}

/** Decrypted values are never a template. Nobody can open their text, so its faults are placed at the original. */
function documentFor(content: Mapping, original: Document, context: Context): Document {
  const text = emitYaml(content);
  const lineMap = lineMapOf(() => [placeOfField(original)]);
  const source = { file: original.source.file, text, lineMap, secret: context.holdsSecrets };
  context.secretTracker.record(source);
  return { source, offset: 0, text, portable: true };
}
