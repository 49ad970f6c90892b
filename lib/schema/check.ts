import { textAt } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { satisfies } from "../base/version_range.ts";
import { groupOf, isKind, scopeAmong } from "../manifest/identity.ts";
import { NAMESPACE_NAME, type TextRule } from "../manifest/names.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import type { Rule } from "../project/rules.ts";
import type { Capabilities } from "../project/session.ts";
import { builtInKinds, KUBERNETES_RELEASE } from "./built_in.ts";
import { type Definitions, servedVersions } from "./custom.ts";
import { checkFields, type FieldOptions } from "./fields.ts";
import type { Objection } from "./objection.ts";
import { nameRuleOf } from "./text_rules.ts";
import { checkUnknownKind } from "./unknown_kind.ts";

/** What is known of the cluster that a resource goes to. */
export interface Destination {
  definitions: Definitions;
  /** Asked only about a resource that is at fault, or of an unknown kind. */
  capabilities(): Capabilities;
}

export interface SchemaFault extends Fault {
  rule: Rule;
  severity: "error" | "warning";
}

const FALLBACK_HINT =
  "The chart may choose another once it knows the cluster's APIs: set kubernetes.api_versions in nyl.toml.";

const builtInScope = scopeAmong([]);

/** Kubernetes has a feature gate that lifts this rule for Services. */
const LEADING_DIGIT: Objection = {
  rule: "invalid-field",
  verdict: "unknown",
  path: ["metadata", "name"],
  message: "metadata.name must start with a letter",
};

/** What the API server would refuse or drop in a resource. Undefined if there is no schema to judge it by. */
export function checkResource(
  resource: Resource,
  destination: Destination,
  isPlaceholder: FieldOptions["isPlaceholder"] = () => false,
): SchemaFault[] | undefined {
  const { object, origin } = resource;
  return objectionsTo(object, destination, isPlaceholder)?.map(({ rule, verdict, path, message, hint }) => {
    const { kubeVersion, apiVersions } = destination.capabilities();
    const mayKnowMore = kubeVersion === undefined || satisfies(kubeVersion, `>${KUBERNETES_RELEASE}`);
    // Argo CD tells a chart which APIs the cluster has, and many charts fall back to an old one if they are not told.
    const mayBeFallback = rule === "removed-api" && origin?.includes("/templates/") && apiVersions === undefined;
    const isRefused = !mayBeFallback && (verdict === "refused" || (verdict === "unknown" && !mayKnowMore));
    const name = metadataText(object, "name") ?? metadataText(object, "generateName");
    return {
      ...placeOf(resource, path),
      rule: rule as Rule,
      severity: isRefused ? "error" : "warning",
      message: printable(`${origin ? `in ${origin}: ` : ""}${object.kind} ${name}: ${message}`),
      hint: mayBeFallback ? `${hint ?? ""} ${FALLBACK_HINT}`.trim() : hint,
    };
  });
}

export function objectionsTo(
  object: KubeObject,
  { definitions, capabilities }: Destination,
  isPlaceholder: FieldOptions["isPlaceholder"],
): Objection[] | undefined {
  const { apiVersion, kind } = object;
  const schema = builtInKinds().get(apiVersion)?.get(kind) ?? servedVersions(object, definitions)?.get(apiVersion);
  if (!schema) {
    const objection = checkUnknownKind(object, definitions, capabilities().kubeVersion);
    return objection && [objection];
  }
  const options = { isPlaceholder, secret: isKind(object, "", "Secret") };
  const checkName = (key: string, textRule: TextRule): Objection[] => {
    const name = metadataText(object, key);
    return name === undefined ? [] : checkFields(name, { textRule }, ["metadata", key], options);
  };
  const group = groupOf(apiVersion);
  // The server clears the namespace of an object that can have none.
  const hasNamespace = builtInScope(group, kind) === "namespace" &&
    textAt(definitions.get(group)?.get(kind), ["spec", "scope"]) !== "Cluster";
  return [
    ...checkName("name", nameRuleOf(group, kind)),
    ...isKind(object, "", "Service") && /^\d/.test(metadataText(object, "name") ?? "") ? [LEADING_DIGIT] : [],
    ...hasNamespace ? checkName("namespace", NAMESPACE_NAME) : [],
    ...checkFields(object, schema, [], options),
  ];
}
