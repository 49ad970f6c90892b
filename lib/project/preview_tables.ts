// The `[[preview.root]]` tables of the top nyl.toml, which name a repository's roots.

import * as v from "valibot";
import { fields, filledText } from "../base/schema.ts";

export function rootTableSchema() {
  return fields({
    name: v.optional(
      v.pipe(v.string(), v.regex(/^(?!.*\.\.)[^/\p{Cc}]\P{Cc}*$/u, "must be a name, such as production")),
    ),
    path: filledText,
    recurse: v.optional(v.boolean(), true),
    values: v.optional(v.array(filledText), []),
    env_file: v.optional(filledText),
    clusters: v.optional(v.array(filledText), []),
    samples: v.optional(filledText),
    repository: v.optional(filledText),
    revision: v.optional(filledText, "HEAD"),
  });
}

export type RootTable = v.InferOutput<ReturnType<typeof rootTableSchema>>;
