import { parse, TomlDate, TomlError } from "smol-toml";
import type { Overrides } from "../argocd/installation.ts";
import { isHonoured, SETTING } from "../argocd/setting_keys.ts";
import { type FieldPath, isMapping, type Mapping, once } from "../base/data.ts";
import { fail, mapAll, type Place } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { didYouMean } from "../base/nearest.ts";
import { anyMapping, fields, filledText, mapOf, validate } from "../base/schema.ts";
import { resolvePlain } from "../manifest/scalar.ts";
import { aliasKey } from "./alias.ts";
import * as v from "valibot";
import { OBJECT_PATTERN, OBJECT_PATTERN_FORM } from "./object_pattern.ts";
import { describedPlugins, pluginTablesSchema } from "./plugin_tables.ts";
import { type RootTable, rootTableSchema } from "./preview_tables.ts";
import { RULES } from "./rules.ts";

export const PROJECT_FILE = "nyl.toml";

function defineSchemas() {
  const kubernetes = v.optional(fields({
    kube_version: v.optional(filledText),
    api_versions: v.optional(v.array(filledText)),
    context: v.optional(filledText),
  }));
  const project = fields({
    components_search_paths: v.optional(v.array(filledText)),
    helm_chart_search_paths: v.optional(v.array(filledText)),
    aliases: v.optional(mapOf(filledText, aliasKey())),
    // The original Nyl's. Kubernetes reads empty labels and absent ones alike, so it changes nothing.
    strip_empty_metadata_labels: v.optional(v.picklist(["always", "never", "argocd"])),
    kustomize_build_options: v.optional(v.string()),
    vendor_path: v.optional(filledText),
    kubernetes,
  });
  const argocd = fields({
    version: v.optional(v.pipe(v.string(), v.regex(/^v?\d+\.\d+(\.\d+)?$/, 'must be a version such as "3.4"'))),
    namespace: v.optional(filledText),
    settings: v.optional(anyMapping),
    helm_repositories: v.optional(mapOf(filledText)),
  });
  const profile = fields({ extends: v.optional(filledText), values: v.optional(anyMapping), kubernetes });
  const objectPattern = v.pipe(v.string(), v.regex(OBJECT_PATTERN, `must be ${OBJECT_PATTERN_FORM}`));
  const waiver = v.pipe(
    fields({
      rules: v.pipe(v.array(v.picklist(RULES)), v.nonEmpty("must not be empty")),
      applications: v.optional(v.array(filledText), []),
      objects: v.optional(v.array(objectPattern), []),
    }),
    v.check(({ applications, objects }) => applications.length + objects.length > 0, "needs applications or objects"),
  );
  const kindAndGroup = v.pipe(
    v.string(),
    v.regex(/^\w+(\.[a-z\d.-]+)?$/, "must be a kind and its group, such as Cluster.postgresql.cnpg.io"),
  );
  const plan = fields({ data_kinds: v.optional(v.array(kindAndGroup)) });
  const check = fields({ waive: v.optional(v.array(waiver)) });
  const preview = fields({ root: v.optional(v.array(rootTableSchema())), plugins: v.optional(pluginTablesSchema()) });
  const file = fields({
    project: v.optional(project),
    profile: v.optional(mapOf(profile)),
    check: v.optional(check),
    plan: v.optional(plan),
    argocd: v.optional(argocd),
    preview: v.optional(preview),
  });
  return { project, profile, waiver, argocd, file };
}

export const projectSchemas = once(defineSchemas);

type Schemas = ReturnType<typeof defineSchemas>;
export type Settings = v.InferOutput<Schemas["project"]>;
export type Profile = v.InferOutput<Schemas["profile"]>;
export type Waiver = v.InferOutput<Schemas["waiver"]>;

export interface ProjectFile {
  settings: Settings;
  profiles: Map<string, Profile>;
  waivers: Waiver[];
  /** Further kinds whose deletion loses data. */
  dataKinds: string[];
  /** What `[argocd]` says, for previews. */
  argoCd: Overrides;
  roots: RootTable[];
}

export function parseProjectFile(text: string, file: string): ProjectFile {
  const locate = (path: FieldPath): Place => ({ file, line: lineOf(text, path) });
  const toml = plain(parseToml(text, file), [], locate) as Mapping;

  // The older layout, [profile.values.NAME], says the same as [profile.NAME.values].
  const { values: older = {}, ...newer } = validate(
    v.optional(anyMapping, {}),
    toml.profile,
    () => locate(["profile"]),
  );
  const whole = validate(projectSchemas().file, { ...toml, profile: newer }, locate);
  const { project = {}, profile = {}, check, plan, argocd = {}, preview } = whole;
  const profiles = new Map(Object.entries(profile));
  const layout = fields({ profile: fields({ values: mapOf(anyMapping) }) });
  const olderProfiles = validate(layout, { profile: { values: older } }, locate).profile.values;
  for (const [name, values] of Object.entries(olderProfiles)) {
    if (profiles.get(name)?.values) {
      fail(`both profile.values.${name} and profile.${name}.values are set`, locate(["profile", "values", name]));
    }
    profiles.set(name, { ...profiles.get(name), values });
  }
  const buildOptions = project.kustomize_build_options;
  const argoCd = {
    origin: file,
    version: argocd.version?.replace(/^v/, ""),
    namespace: argocd.namespace,
    settings: {
      ...buildOptions !== undefined && { [SETTING.kustomizeBuildOptions]: buildOptions },
      ...argoCdSettings(argocd.settings ?? {}, [], locate),
    },
    helmRepositories: argocd.helm_repositories,
    plugins: describedPlugins(preview?.plugins),
  };
  return {
    settings: project,
    profiles,
    waivers: check?.waive ?? [],
    dataKinds: plan?.data_kinds ?? [],
    argoCd,
    roots: preview?.root ?? [],
  };
}

/** A key such as `kustomize.buildOptions` is one key in quotes, and nested tables without them. Both say the same. */
function argoCdSettings(table: Mapping, above: string[], locate: (path: FieldPath) => Place): Record<string, string> {
  const parts = mapAll(Object.entries(table), ([name, value]) => {
    const path = [...above, name];
    if (isMapping(value)) return argoCdSettings(value, path, locate);
    const key = path.join(".");
    const place = locate(["argocd", "settings", ...path]);
    if (!isHonoured(key)) {
      fail(`argocd.settings has ${key}, which is no setting that nyl reads`, {
        ...place,
        hint: didYouMean(key, Object.values(SETTING)) ?? "Remove it.",
      });
    }
    if (Array.isArray(value)) fail(`argocd.settings: ${key} must be text, as it is in a ConfigMap`, place);
    return { [key]: String(value) };
  });
  return Object.assign({}, ...parts);
}

function parseToml(text: string, file: string): Mapping {
  try {
    return parse(text, { integersAsBigInt: "asNeeded", maxDepth: LIMITS.nesting });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, values and all.
    const message = error.message.split("\n")[0].replace("Invalid TOML document", "invalid TOML");
    const isTypeset = /[\u00a0\u2018-\u201d]/.test(text.split("\n")[error.line - 1] ?? "");
    const hint = isTypeset ? "The line has a no-break space or a curly quote; use ordinary ones." : undefined;
    fail(message, { file, line: error.line, hint });
  }
}

/** Values as a manifest can hold them: dates as text, and no infinities. */
function plain(value: unknown, path: string[], locate: (path: string[]) => Place): unknown {
  if (path.length > LIMITS.nesting) fail(`it nests more than ${LIMITS.nesting} levels deep`, locate(path));
  if (value instanceof TomlDate) return value.toISOString().replace(".000", "");
  if (Array.isArray(value)) return value.map((item) => plain(item, path, locate));
  if (typeof value === "number") {
    // Kubernetes reads 1e16 as a whole number.
    return Number.isFinite(value) ? resolvePlain(String(value)) : fail(`${path.join(".")} is not finite`, locate(path));
  }
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item, [...path, key], locate)]));
}

/** The line where the keys of a path have all appeared in turn, or as many of them as do. */
function lineOf(text: string, path: FieldPath): number {
  let at = 0;
  for (const key of path) {
    const pattern = new RegExp(`(?<![\\w-])${RegExp.escape(String(key))}["']?\\s*[.=\\]]`, "g");
    pattern.lastIndex = at;
    at = pattern.exec(text)?.index ?? at;
  }
  return text.slice(0, at).split("\n").length;
}
