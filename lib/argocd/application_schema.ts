import * as v from "valibot";
import { fields } from "../base/schema.ts";
import { annotations, labels } from "../manifest/names.ts";

// The parts of Argo CD's Application that a generator or a release may set, typed as in its CRD.

const integer = v.pipe(v.number(), v.safeInteger("must be a whole number"));
const texts = v.array(v.string());

export const syncPolicy = fields({
  automated: v.nullish(fields({
    enabled: v.optional(v.boolean()),
    prune: v.optional(v.boolean()),
    selfHeal: v.optional(v.boolean()),
    allowEmpty: v.optional(v.boolean()),
  })),
  syncOptions: v.nullish(texts),
  retry: v.nullish(fields({
    limit: v.optional(integer),
    refresh: v.optional(v.boolean()),
    backoff: v.nullish(fields({
      duration: v.optional(v.string()),
      factor: v.optional(integer),
      maxDuration: v.optional(v.string()),
    })),
  })),
  managedNamespaceMetadata: v.nullish(fields({ labels: v.nullish(labels), annotations: v.nullish(annotations) })),
});

const ignoredDifference = fields({
  group: v.optional(v.string()),
  kind: v.string(),
  name: v.optional(v.string()),
  namespace: v.optional(v.string()),
  jsonPointers: v.optional(texts),
  jqPathExpressions: v.optional(texts),
  managedFieldsManagers: v.optional(texts),
});

export const adjustableApplication = fields({
  metadata: v.optional(
    fields({ labels: v.optional(labels), annotations: v.optional(annotations), finalizers: v.optional(texts) }),
  ),
  spec: v.optional(fields({
    syncPolicy: v.optional(syncPolicy),
    revisionHistoryLimit: v.optional(integer),
    info: v.optional(v.array(fields({ name: v.string(), value: v.string() }))),
    ignoreDifferences: v.optional(v.array(ignoredDifference)),
  })),
});
