import * as v from "valibot";
import { type Mapping, once } from "../base/data.ts";
import { fail, formatPlace } from "../base/fault.ts";
import { anyMapping, fields, filledText } from "../base/schema.ts";
import { namespaceName, objectName } from "../manifest/names.ts";
import { isNylApi, NYL_API, resemblesRelease } from "../manifest/nyl_api.ts";
import { placeOf, type Resource, validateResource } from "../manifest/resource.ts";
import { asCiphertext } from "../secrets/sops_file.ts";
import { textsOf } from "../secrets/texts.ts";

function definePatchSchema() {
  const text = v.optional(v.string());
  const target = fields({
    group: text,
    version: text,
    kind: text,
    name: text,
    namespace: text,
    labelSelector: text,
    annotationSelector: text,
  });
  const patch = v.optional(v.union([v.string(), v.array(v.unknown()), anyMapping]));
  return v.pipe(
    fields({ target, patch, path: v.optional(filledText) }),
    v.check((it) => (it.patch === undefined) !== (it.path === undefined), "needs either patch or path"),
  );
}

/** An item of `spec.patches`. */
export type ReleasePatch = v.InferOutput<ReturnType<typeof definePatchSchema>>;

export const releaseSchema = once(() =>
  fields({
    apiVersion: v.literal(NYL_API),
    kind: v.literal("NylRelease"),
    metadata: fields({ name: objectName, namespace: namespaceName }),
    spec: v.nullish(fields({
      include: v.nullish(v.array(filledText)),
      inputs: v.nullish(v.array(filledText)),
      patches: v.nullish(v.array(definePatchSchema())),
      argocd: v.nullish(fields({ applicationOverride: v.nullish(anyMapping) })),
    })),
    // A release that SOPS encrypted as one file has this in every document, and is found without the key.
    sops: v.optional(anyMapping),
  })
);

/** What a NylRelease says. */
export interface Release {
  name: string;
  namespace: string;
  /** Selectors for the release's other files. */
  include: string[];
  /** Paths that the release depends on, beyond those that can be worked out. */
  inputs: string[];
  patches: ReleasePatch[];
  override?: Mapping;
  resource: Resource;
}

/** Whether a resource is a NylRelease or was meant to be one. */
function isRelease({ object: { apiVersion, kind } }: Resource): boolean {
  return resemblesRelease(kind) || (kind === "Release" && isNylApi(apiVersion) && !apiVersion.startsWith("components"));
}

/** The one NylRelease among some resources, if there is one. */
export function findRelease(resources: readonly Resource[]): Release | undefined {
  const [resource, second] = resources.filter(isRelease);
  if (!resource) return undefined;
  if (second) {
    fail(`a second NylRelease; the first is at ${formatPlace(placeOf(resource))}`, {
      ...placeOf(second),
      hint: "Give each release a file of its own.",
    });
  }
  const { metadata: { name, namespace }, spec } = validateResource(releaseSchema(), resource);
  if (spec && textsOf(spec).some(([, text]) => asCiphertext(text))) {
    fail("SOPS has encrypted a part of the NylRelease, which has to be read without the key", placeOf(resource));
  }
  const override = spec?.argocd?.applicationOverride ?? undefined;
  const [include, inputs, patches] = [spec?.include ?? [], spec?.inputs ?? [], spec?.patches ?? []];
  return { name, namespace, include, inputs, patches, override, resource };
}
