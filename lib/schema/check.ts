import type { Resource } from "../manifest/resource.ts";
import { definitionOf } from "./custom.ts";
import { withDefaults } from "./custom/defaults.ts";
import { customKindOf } from "./custom/review.ts";
import { faultOf, type SchemaFault } from "./fault.ts";
import { checkFields } from "./fields.ts";
import type { Objection } from "./objection.ts";
import type { Request } from "./request.ts";
import { builtInSchemaOf, reviewBuiltIn } from "./review.ts";
import { checkUnknownKind } from "./unknown_kind.ts";

/** The part of `reviewObject` that does not depend on the apply mode. Undefined if there is no schema. */
export function checkResource(
  resource: Resource,
  { definitions, capabilities }: Pick<Request, "definitions" | "capabilities">,
  isPlaceholder: (value: unknown) => boolean = () => false,
): SchemaFault[] | undefined {
  const { object } = resource;
  const options = { mode: "replace", secret: false, isPlaceholder } as const;
  const placed = (objections: Objection[]): SchemaFault[] =>
    objections.map((it) => faultOf(it, resource, capabilities()));
  const schema = builtInSchemaOf(object);
  if (schema) return placed(reviewBuiltIn(object, schema, options));
  const definition = definitionOf(object, definitions);
  const kind = definition && customKindOf(definition, object.apiVersion);
  if (kind) {
    const value = withDefaults(kind.ignoresStatus ? { ...object, status: undefined } : object, kind.schema);
    return placed(checkFields(value, kind.schema, [], options).objections);
  }
  const objection = checkUnknownKind(object, definitions, capabilities().kubeVersion);
  return objection && placed([objection]);
}
