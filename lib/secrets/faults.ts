import { fail, Failure, faultsOf, withHint } from "../base/fault.ts";
import { groupOf, isKind } from "../manifest/identity.ts";
import { placeOf, type Resource } from "../manifest/resource.ts";
import { asCiphertext, CIPHERTEXT_START } from "./sops_file.ts";
import { fromBase64, textsOf } from "./texts.ts";
import type { SecretTracker } from "./tracker.ts";

/** Whether `text` would tell a reader something that only the key should. */
export function givesSecretAway(text: string, secrets: SecretTracker): boolean {
  return secrets.holdsSecret(text) && !secrets.isPublic(text);
}

/** For the fields of a resource that end up in a program's arguments, a request or a vendored file. */
export function refuseSecretsIn(fields: Record<string, string | undefined>, secrets: SecretTracker): void {
  for (const [field, value] of Object.entries(fields)) {
    if (value === undefined || !givesSecretAway(value, secrets)) continue;
    fail(`the ${field} holds a secret, which other processes or files would then show`, {
      hint: "Use secrets in values only.",
    });
  }
}

/** The failure of a template or chart, with a word on the placeholders that it may have been given. */
export function blamingPlaceholders(error: unknown, { openedFiles, hasDecrypted }: SecretTracker): unknown {
  if (hasDecrypted || openedFiles.length === 0) return error;
  const note = `Placeholders stand for the secrets of ${openedFiles.join(" and ")} here, with only their type ` +
    "and length.\nIf nyl render works with the key, a placeholder is the cause: give each part of a secret a key of " +
    "its own, and leave unencrypted what a chart has to inspect.";
  return new Failure(faultsOf(error).map((it) => withHint(it, note)));
}

const START_IN_BASE64 = btoa(CIPHERTEXT_START.slice(0, 12));

/** Ciphertext can still come from a chart's own files or a remote manifest. No workload could use it as a password. */
export function refuseCiphertext(resource: Resource): void {
  const { object, document: { text } } = resource;
  const group = groupOf(object.apiVersion);
  if (group.includes(".") || !(text.includes(CIPHERTEXT_START) || text.includes(START_IN_BASE64))) return;
  const isCiphertext = (value: string): boolean =>
    Boolean(asCiphertext(value) ?? (isKind(object, "", "Secret") && asCiphertext(fromBase64(value))));
  const [path] = textsOf(object).find(([, value]) => isCiphertext(value)) ?? [];
  if (path === undefined) return;
  fail(`the ${object.kind} would be deployed with SOPS's ciphertext in ${path.slice(1).replaceAll("/", ".")}`, {
    ...placeOf(resource),
    hint: "nyl decrypts a release's manifests and the files in valueFiles, if they still have their sops section.",
  });
}
