import { isEverApplied } from "../../argocd/sync_hooks.ts";
import { identityOf } from "../../fleet/objects.ts";
import { referencesOf } from "../../manager/guards.ts";
import { formatIdentity, scopeAmong } from "../../manifest/identity.ts";
import { metadataText, placeOf, type Resource } from "../../manifest/resource.ts";
import { manager } from "../../render/controllers.ts";
import { withoutHash } from "../../report/pairs.ts";
import type { Flaw, Rule } from "../rule.ts";

/** A pod needs a ConfigMap or Secret by its plain name, and its Application renders that only with a hash. */
export const missingReference: Rule<"application"> = {
  name: "missing-reference",
  severity: "warning",
  scope: "application",
  find({ facts, result: { resources } }) {
    if (!resources.some(isGenerated)) return [];
    const scope = scopeAmong(resources);
    const placed = resources.map((it) => ({ ...it, identity: identityOf(it, scope, facts.namespace) }));
    const keys = new Set(placed.map(({ identity: { kind, namespace, name } }) => `${kind} ${namespace}/${name}`));
    const hashed = new Map(
      placed.filter(isGenerated).map(({ identity: { kind, name } }) => [`${kind} ${withoutHash(name)}`, name]),
    );

    return placed.filter(({ object }) => isEverApplied(object)).flatMap((referrer) =>
      referencesOf(manager, referrer).flatMap(({ kind, key, path }): Flaw[] => {
        const name = key.slice(key.indexOf("/") + 1);
        const rendered = hashed.get(`${kind} ${name}`);
        if (rendered === undefined || keys.has(`${kind} ${key}`)) return [];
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

function isGenerated({ object }: Resource): boolean {
  const name = metadataText(object, "name") ?? "";
  return ["ConfigMap", "Secret"].includes(object.kind) && withoutHash(name) !== name;
}
