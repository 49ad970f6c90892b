// What a plugin fills in after its renderer has run. nyl leaves in place all that only the plugin's sidecar knows.

import { isMapping, valueAt } from "../../../base/data.ts";
import { decodeBase64 } from "../../../base/text.ts";
import { isKind } from "../../../manifest/identity.ts";
import { readOutputOf } from "../../../manifest/output.ts";
import type { Resource } from "../../../manifest/resource.ts";
import { NotPreviewable, type SourceRequest } from "../source.ts";
import type { Environment } from "./variables.ts";

const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;
/** A placeholder that names its secret, or the annotation that names the secret for all of an object's. */
const FOR_VAULT = /<path:|avp\.kubernetes\.io\/path/;

/** Replaces `$NAME` and `${NAME}` for the variables that Argo CD gives the plugin. */
export function substituted(resources: Resource[], environment: Environment, request: SourceRequest): Resource[] {
  return [...Map.groupBy(resources, ({ document }) => document)].flatMap(([document, originals]) => {
    const text = document.text.replace(VARIABLE, (whole, bare, braced) => {
      if (Object.hasOwn(environment, bare ?? braced)) return environment[bare ?? braced];
      keepPlaceholder(request, `${whole}, which only the plugin's sidecar knows`);
      return whole;
    });
    return text === document.text ? originals : readOutputOf({ name: "the plugin", file: document.source.file }, text);
  });
}

/** The same resources. Takes note if they have a placeholder for argocd-vault-plugin. */
export function withVaultPlaceholders(resources: Resource[], request: SourceRequest): Resource[] {
  if (resources.some((it) => textsOf(it).some((text) => FOR_VAULT.test(text)))) {
    keepPlaceholder(request, "placeholders that only argocd-vault-plugin can fill in");
  }
  return resources;
}

/** argocd-vault-plugin also looks into a Secret's encoded values. */
function textsOf({ object, document }: Resource): string[] {
  const data = isKind(object, "", "Secret") ? valueAt(object, ["data"]) : undefined;
  const decoded = isMapping(data) ? Object.values(data).map((it) => decodeBase64(String(it)) ?? "") : [];
  return [document.text, ...decoded];
}

/** A placeholder suits a comparison, but no output that may be deployed. */
function keepPlaceholder({ modes, notes }: SourceRequest, what: string): void {
  if (modes.exports) throw new NotPreviewable([{ message: `it has ${what}` }]);
  notes.keepsPlaceholders = true;
}
