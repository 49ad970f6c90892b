import * as v from "valibot";
import { once } from "../../base/data.ts";
import { fields } from "../../base/schema.ts";
import { nylMetadata } from "../../manifest/names.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";

export const remoteManifestSchema = once(() =>
  fields({
    apiVersion: v.literal(NYL_API),
    kind: v.literal("RemoteManifest"),
    metadata: nylMetadata(),
    spec: fields({
      url: v.pipe(
        v.string(),
        v.regex(/^\s*https:\/\/[^\s/@]+(\/\S*)?\s*$/, "must be an https:// URL with no credentials in it"),
      ),
      sha256: v.optional(v.pipe(v.string(), v.regex(/^[\da-fA-F]{64}$/, "must be 64 hexadecimal digits"))),
      overrideNamespace: v.nullish(v.boolean()),
    }),
  })
);
