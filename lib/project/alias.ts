import * as v from "valibot";
import { groupOf } from "../manifest/identity.ts";
import { isNylApi } from "../manifest/nyl_api.ts";

/**
 * Whether a kind of this API version may be an alias. Kubernetes', Argo's and Nyl's own may not, so that a release
 * with nothing else in it does not depend on nyl.toml.
 */
export function mayBeAlias(apiVersion: string): boolean {
  const group = groupOf(apiVersion);
  return group.includes(".") && !group.endsWith(".k8s.io") && group !== "argoproj.io" && !isNylApi(apiVersion);
}

/** A key of `project.aliases`. */
export function aliasKey(): v.GenericSchema<string, string> {
  return v.pipe(
    v.string(),
    v.regex(/^[^/]+\/.*[^/]$/, 'must be "<apiVersion>/<Kind>"'),
    v.check(
      (key) => !key.includes("/") || mayBeAlias(key.slice(0, key.lastIndexOf("/"))),
      "cannot be an alias\nUse a group of your own, such as platform.example.com/v1, not one of Kubernetes, Argo or Nyl.",
    ),
  );
}

/** The kinds, without their API versions, that some aliases give a meaning to. */
export function aliasedKinds(aliases: Record<string, string> = {}): string[] {
  return Object.keys(aliases).map((key) => key.split("/").at(-1)!);
}
