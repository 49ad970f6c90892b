import type { Fault } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { satisfies } from "../base/version_range.ts";
import { metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import type { Capabilities } from "../project/session.ts";
import { KUBERNETES_RELEASE } from "./built_in.ts";
import type { Objection } from "./objection.ts";

export interface SchemaFault extends Fault {
  rule: Objection["rule"];
  severity: "error" | "warning";
}

const FALLBACK_HINT =
  "The chart may choose another once it knows the cluster's APIs: set kubernetes.api_versions in nyl.toml.";

/** Whether the server is certain to refuse an object for an objection. */
export function isCertain({ verdict, since }: Objection, { kubeVersion }: Capabilities): boolean {
  if (since !== undefined && kubeVersion !== undefined && satisfies(kubeVersion, `<${since}`)) return false;
  if (verdict !== "unknown") return verdict === "refused";
  return kubeVersion !== undefined && !satisfies(kubeVersion, `>${KUBERNETES_RELEASE}`);
}

/** An objection at its file and line, with the object's name. It is an error only if the refusal is certain. */
export function faultOf(objection: Objection, resource: Resource, capabilities: Capabilities): SchemaFault {
  const { rule, path, message, hint } = objection;
  const { object, origin } = resource;
  // Argo CD tells a chart which APIs the cluster has, and many charts fall back to an old one if they are not told.
  const mayBeFallback = rule === "removed-api" && origin?.includes("/templates/") &&
    capabilities.apiVersions === undefined;
  const name = metadataText(object, "name") ?? metadataText(object, "generateName");
  return {
    ...placeOf(resource, path),
    rule,
    severity: isCertain(objection, capabilities) && !mayBeFallback ? "error" : "warning",
    message: printable(`${origin ? `in ${origin}: ` : ""}${object.kind} ${name}: ${message}`),
    hint: mayBeFallback ? `${hint ?? ""} ${FALLBACK_HINT}`.trim() : hint,
  };
}
