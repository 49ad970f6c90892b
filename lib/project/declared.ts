import * as v from "valibot";
import { formatAnnotation, parseAnnotation } from "../argocd/path_annotation.ts";
import { PLUGIN_ENV } from "../argocd/plugin.ts";
import { cached, type Mapping, once } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { anyMapping, fields } from "../base/schema.ts";
import { emitJson } from "../manifest/emit.ts";
import { parseYaml } from "../manifest/parse_yaml.ts";
import { projectSchemas, type Settings } from "./project_file.ts";

/**
 * What a parent found that its child's render needs. It travels in the child's `plugin.env`, where it is part of
 * Argo CD's cache key; the path annotation is not.
 */
export interface Declared {
  /** The entries of the path annotation. */
  inputs: string[];
  /**
   * A digest of the names of the files that they cover. Argo CD does not notice a file that is moved away, so
   * the parent has to. Nothing reads it: it only changes the cache key.
   */
  listing?: string;
  /** Where nyl.toml is, or null if there is none. Undefined if the release has no use for it. */
  projectFile?: string | null;
  /** If set, the child does not read nyl.toml. */
  inline?: Inline;
}

export interface Inline {
  profile: string;
  settings: Settings;
  values: Mapping;
  /** The top-level values that the release names and the profile lacks. Left out if `values` is all there is. */
  absent?: string[];
}

const NO_PROJECT = "none";

export function encodeDeclared({ inputs, listing, projectFile, inline }: Declared): Record<string, string> {
  const env: Record<string, string> = { [PLUGIN_ENV.inputs]: formatAnnotation(inputs) };
  if (listing !== undefined) env[PLUGIN_ENV.listing] = listing;
  if (projectFile !== undefined) env[PLUGIN_ENV.project] = projectFile === null ? NO_PROJECT : `/${projectFile}`;
  if (inline) env[PLUGIN_ENV.inline] = emitJson(inline);
  return env;
}

export function decodeDeclared(pluginEnv: Record<string, string>): Declared | undefined {
  const { [PLUGIN_ENV.inputs]: inputs, [PLUGIN_ENV.project]: project, [PLUGIN_ENV.inline]: inline } = pluginEnv;
  if (inputs === undefined) return undefined;
  return {
    inputs: parseAnnotation(inputs, "."),
    projectFile: project === NO_PROJECT ? null : project?.slice(1),
    inline: inline === undefined ? undefined : cached(decoded, inline, () => decodeInline(inline)),
  };
}

const inlineSchema = once(() =>
  fields({
    profile: v.string(),
    settings: projectSchemas().project,
    values: anyMapping,
    absent: v.optional(v.array(v.string())),
  })
);

/** Many Applications of a fleet carry the same. */
const decoded = new Map<string, Inline>();

function decodeInline(text: string): Inline {
  try {
    return v.parse(inlineSchema(), parseYaml(text).value);
  } catch {
    refuseStale(`${PLUGIN_ENV.inline} cannot be read`);
  }
}

/** The child has moved on since its parent last wrote its Application. */
export function refuseStale(what: string): never {
  fail(`${what}; sync the parent Application`, {
    hint: "If that changes nothing, list the path under spec.inputs in the NylRelease.",
  });
}
