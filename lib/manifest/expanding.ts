import * as v from "valibot";
import { once } from "../base/data.ts";
import { anyMapping, fields } from "../base/schema.ts";
import { namespaceName, objectName } from "./names.ts";

/** The metadata of a resource that stands for others. Its labels and annotations go nowhere. */
export const expandingMetadata = once(() =>
  fields({
    name: objectName,
    namespace: v.nullish(namespaceName),
    labels: v.nullish(anyMapping),
    annotations: v.nullish(anyMapping),
  })
);
