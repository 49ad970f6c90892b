import { isMapping } from "../../base/data.ts";
import { identityOf } from "../../fleet/objects.ts";
import { formatIdentity, scopeAmong } from "../../manifest/identity.ts";
import { placeOf } from "../../manifest/resource.ts";
import type { Flaw, Rule } from "../rule.ts";

const CIPHERTEXT = "ENC[AES256_GCM,";
/** How such a value starts in a Secret's data. */
const CIPHERTEXT_IN_BASE64 = "RU5DW0FFUzI1Nl9HQ00s";

/** A chart was given values that SOPS encrypted, by a source that decrypts nothing. */
export const ciphertext: Rule<"application"> = {
  name: "encrypted",
  severity: "warning",
  scope: "application",
  find: ({ facts, result }) =>
    result.resources.flatMap((resource): Flaw[] => {
      const { object, origin } = resource;
      // An object with SOPS's own metadata is meant for an operator, and an Application only hands its values on.
      if (origin === undefined || object.sops !== undefined || object.kind === "Application") return [];
      if (!holdsCiphertext(object)) return [];
      const identity = identityOf(resource, scopeAmong([]), facts.namespace);
      return [{
        ...placeOf(resource),
        message: `${formatIdentity(identity)} is deployed with a value as SOPS encrypted it, ENC[...]`,
        hint: "Argo CD's own Helm and Kustomize decrypt nothing. Use a nyl release, or a plugin that does.",
        object: identity,
      }];
    }),
};

function holdsCiphertext(value: unknown): boolean {
  if (typeof value === "string") return value.includes(CIPHERTEXT) || value.startsWith(CIPHERTEXT_IN_BASE64);
  if (Array.isArray(value)) return value.some(holdsCiphertext);
  return isMapping(value) && Object.values(value).some(holdsCiphertext);
}
