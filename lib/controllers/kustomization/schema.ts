import * as v from "valibot";
import { once } from "../../base/data.ts";
import { fields, filledText } from "../../base/schema.ts";
import { nylMetadata } from "../../manifest/names.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";

export const kustomizationSchema = once(() =>
  fields({
    apiVersion: v.literal(NYL_API),
    kind: v.literal("Kustomization"),
    metadata: nylMetadata(),
    spec: fields({ path: filledText }),
  })
);
