import { isEverApplied } from "../../argocd/sync_hooks.ts";
import { identityOf } from "../../fleet/objects.ts";
import { referencesOf } from "../../manager/guards.ts";
import { formatIdentity, scopeAmong } from "../../manifest/identity.ts";
import { metadataText, placeOf } from "../../manifest/resource.ts";
import { manager } from "../../render/controllers.ts";
import type { Flaw, Rule } from "../rule.ts";

/** What Kustomize's generators append to a name. */
const CONTENT_HASH = /-[2456789bcdfghkmt]{10}$/;

/** A pod needs a ConfigMap or Secret by its plain name, and its Application renders that only with a hash. */
export const missingReference: Rule<"application"> = {
  name: "missing-reference",
  severity: "warning",
  scope: "application",
  find({ facts, result: { resources } }) {
    if (!resources.some(({ object }) => CONTENT_HASH.test(metadataText(object, "name") ?? ""))) return [];
    const scope = scopeAmong(resources);
    const placed = resources.map((it) => ({ ...it, identity: identityOf(it, scope, facts.namespace) }));
    const keys = new Set(placed.map(({ identity: { kind, namespace, name } }) => `${kind} ${namespace}/${name}`));
    const hashed = new Map(placed.map(({ identity: { kind, name } }) => [`${kind} ${withoutContentHash(name)}`, name]));

    return placed.filter(({ object }) => isEverApplied(object)).flatMap((referrer) =>
      referencesOf(manager, referrer).flatMap(({ kind, key, path }): Flaw[] => {
        const name = key.slice(key.indexOf("/") + 1);
        const rendered = hashed.get(`${kind} ${name}`);
        if (rendered === undefined || rendered === name || keys.has(`${kind} ${key}`)) return [];
        return [{
          ...placeOf(referrer, path),
          message: `${formatIdentity(referrer.identity)} needs the ${kind} ${name}, and only ${rendered} is rendered`,
          hint: "Kustomize renames a reference only if both objects have the same namespace in their files.",
          object: referrer.identity,
        }];
      })
    );
  },
};

export function withoutContentHash(name: string): string {
  return name.replace(CONTENT_HASH, "");
}
