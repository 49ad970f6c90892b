import { decodeOutput } from "../base/text.ts";
import type { Rendered } from "../render/render.ts";
import type { SecretTest } from "../report/mask.ts";
import { hideDerivedSecrets } from "./derived_secrets.ts";

/** Anything shorter counts only as a word of its own, or nearly every value would hold it. */
const MIN_EMBEDDED_LENGTH = 3;

/** Finds decrypted values within text, also where that text was encoded as a whole, and all that was made of them. */
export async function secretTest(rendered: Rendered): Promise<SecretTest | undefined> {
  const { context } = rendered;
  if (!context.holdsSecrets) return undefined;
  const derived = await hideDerivedSecrets(rendered);
  // The session leaves out values that are too short to look for in messages.
  const secrets = [...new Set([...context.session.decrypted, ...valuesOf(context.secrets())])];
  const holds = (text: string): boolean =>
    secrets.some((secret) =>
      text.includes(secret) &&
      (secret.length >= MIN_EMBEDDED_LENGTH || text === secret || text.split(/[^\w.-]+/).includes(secret))
    );
  return (text) => derived.has(text) || holds(text) || holds(fromBase64(text));
}

/** Empty unless `text` is text in base64. Many a plain word is base64 too, but of bytes that are no text. */
function fromBase64(text: string): string {
  if (text.length % 4 !== 0 || !/^[A-Za-z0-9+/]{2,}={0,2}$/.test(text)) return "";
  const decoded = decodeOutput(Uint8Array.fromBase64(text));
  return decoded.includes("\uFFFD") ? "" : decoded;
}

function valuesOf(value: unknown): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap(valuesOf);
  return typeof value === "boolean" || value === "" ? [] : [String(value)];
}
