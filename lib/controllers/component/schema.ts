import * as v from "valibot";
import { once, own } from "../../base/data.ts";
import { anyMapping, fields, filledText } from "../../base/schema.ts";
import { nylMetadata } from "../../manifest/names.ts";
import { COMPONENTS_API } from "../../manifest/nyl_api.ts";
import { atField, type KubeObject, type Resource, validateResource } from "../../manifest/resource.ts";
import { mayBeAlias } from "../../project/alias.ts";
import type { Context } from "../../project/context.ts";
import { chartAt, type ChartRequest } from "../helm_chart/request.ts";
import { parseShortcut } from "./shortcut.ts";

export const componentSchema = once(() =>
  fields({
    apiVersion: v.literal(COMPONENTS_API),
    kind: filledText,
    metadata: nylMetadata(),
    spec: v.nullish(anyMapping),
  })
);

/** The component that an object stands for, if any: its kind, or the target of its alias. */
export function componentOf({ apiVersion, kind }: KubeObject, context: Context): string | undefined {
  if (apiVersion === COMPONENTS_API) return kind;
  if (!mayBeAlias(apiVersion)) return undefined;
  return own(context.project().settings.aliases, `${apiVersion}/${kind}`) as string | undefined;
}

export function requestOfComponent(resource: Resource, context: Context): ChartRequest {
  const object = { ...resource.object, apiVersion: COMPONENTS_API };
  const { metadata, spec } = validateResource(componentSchema(), { ...resource, object });
  const component = componentOf(resource.object, context)!;
  const shortcut = parseShortcut(component);
  return {
    resource,
    name: metadata.name,
    namespace: metadata.namespace ?? undefined,
    chart: shortcut ? atField(resource, ["kind"], () => chartAt(shortcut)) : { type: "component", name: component },
    chartField: ["kind"],
    valueFiles: [],
    values: spec ?? {},
    includeCrds: true,
  };
}
