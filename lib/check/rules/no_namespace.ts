import { hookOf } from "../../argocd/sync_hooks.ts";
import { applicationOptions } from "../../argocd/sync_options.ts";
import { textAt } from "../../base/data.ts";
import { identityOf } from "../../fleet/objects.ts";
import { formatIdentity } from "../../manifest/identity.ts";
import { NAMESPACE_NAME } from "../../manifest/names.ts";
import { metadataText, placeOf } from "../../manifest/resource.ts";
import { knownScopeIn } from "../known_scope.ts";
import { type Governed, governedIn } from "../projects.ts";
import { type Flaw, type FleetSubject, foundIn, type Rule } from "../rule.ts";

/** An object needs the namespace of its Application's destination, which has none, or one that cannot exist. */
export const noNamespace: Rule<"fleet"> = {
  name: "no-namespace",
  severity: "error",
  scope: "fleet",
  find: (subject) => governedIn(subject).flatMap((it) => foundIn(it.rendered.member, flawsOf(it, subject))),
};

function flawsOf({ application, rendered }: Governed, subject: FleetSubject): Flaw[] {
  const field = ["spec", "destination", "namespace"];
  const namespace = textAt(application.object, field) ?? "";
  if (NAMESPACE_NAME.pattern.test(namespace)) return [];
  const knownScope = knownScopeIn(subject);
  const needing = rendered.resources.filter(({ object }) =>
    metadataText(object, "namespace") === undefined && knownScope(object) === "namespace" && !hookOf(object)
  );
  if (namespace === "") {
    return needing.map((resource) => {
      const object = identityOf(resource, () => "namespace", undefined);
      return {
        ...placeOf(resource),
        message: `${formatIdentity(object)} has no namespace, and neither has its Application's destination`,
        hint: "Set spec.destination.namespace in the Application, or metadata.namespace in the object.",
        object,
      };
    });
  }
  if (needing.length === 0 && !applicationOptions(application.object).includes("CreateNamespace=true")) return [];
  const isUnfilled = /\{\{|<no value>/.test(namespace);
  return [{
    ...placeOf(application, field),
    message: `the destination's namespace "${namespace}" is not a name that a namespace can have`,
    hint: isUnfilled ? "A template has left this unfilled. Check the parameter's name." : NAMESPACE_NAME.hint,
  }];
}
