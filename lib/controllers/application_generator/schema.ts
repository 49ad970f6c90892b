import * as v from "valibot";
import { syncPolicy } from "../../argocd/application_schema.ts";
import { PATH_ANNOTATION } from "../../argocd/path_annotation.ts";
import { isSetting } from "../../argocd/plugin.ts";
import { anyMapping, fields, filledText, mapOf } from "../../base/schema.ts";
import { annotations, LABEL_KEY, LABEL_VALUE, matching, namespaceName } from "../../manifest/names.ts";
import { ARGOCD_API } from "../../manifest/nyl_api.ts";
import { parseGitUrl } from "../../repository/git/url.ts";

function exactlyOne<T extends Record<string, unknown>>(
  a: keyof T & string,
  b: keyof T & string,
): v.CheckAction<T, string> {
  const isSet = (value: unknown): boolean => value !== undefined && value !== null;
  return v.check((value: T) => isSet(value[a]) !== isSet(value[b]), `needs exactly one of ${a} and ${b}`);
}

const patterns = v.nullish(v.array(filledText));
const variableName = v.pipe(
  v.string(),
  v.regex(/^[A-Za-z_]\w*$/, "is not a valid name for a variable"),
  v.check((name) => !isSetting(name), "is one of nyl's own variables, which cannot be set here"),
);

/** What a template gives is checked for each release. */
const labelOrTemplate = matching({ ...LABEL_VALUE, pattern: new RegExp(`\\{\\{|${LABEL_VALUE.pattern.source}`) });

const source = v.pipe(
  fields({
    repoURL: v.pipe(
      filledText,
      v.check((url) => url.trim() === "" || parseGitUrl(url) !== undefined, "is not a Git URL"),
      v.check(
        (url) => !parseGitUrl(url)?.hasPassword,
        "holds a password, which every Application would show\nGive the credentials to Argo CD and to git instead.",
      ),
    ),
    targetRevision: v.nullish(v.string()),
    path: v.nullish(filledText),
    paths: v.nullish(v.pipe(v.array(filledText), v.minLength(1, "must not be empty"))),
    include: patterns,
    exclude: patterns,
    pluginEnv: v.nullish(mapOf(v.string(), variableName)),
  }),
  exactlyOne("path", "paths"),
);

export const generatorSchema = fields({
  apiVersion: v.literal(ARGOCD_API),
  kind: v.literal("ApplicationGenerator"),
  metadata: v.nullish(fields({
    name: v.nullish(v.string()),
    namespace: v.nullish(v.string()),
    labels: v.nullish(anyMapping),
    annotations: v.nullish(anyMapping),
  })),
  spec: v.pipe(
    fields({
      destination: v.pipe(
        fields({
          server: v.nullish(filledText),
          name: v.nullish(filledText),
          namespace: v.config(v.pipe(filledText, namespaceName), { abortPipeEarly: true }),
        }),
        exactlyOne("server", "name"),
      ),
      source: v.nullish(source),
      sources: v.nullish(v.pipe(v.array(source), v.minLength(1, "must not be empty"))),
      project: v.nullish(v.string()),
      syncPolicy: v.nullish(syncPolicy),
      applicationNameTemplate: v.nullish(filledText),
      labels: v.nullish(mapOf(labelOrTemplate, matching(LABEL_KEY))),
      annotations: v.nullish(annotations),
      finalizers: v.nullish(v.array(filledText)),
      releaseCustomization: v.nullish(fields({ allowedPaths: patterns, deniedPaths: patterns })),
      allowEmpty: v.nullish(v.boolean()),
      manifestGeneratePaths: v.nullish(v.picklist(["none", "inputs", "inline"])),
    }),
    exactlyOne("source", "sources"),
    v.check(
      (spec) => (spec.manifestGeneratePaths ?? "none") === "none" || spec.annotations?.[PATH_ANNOTATION] === undefined,
      `sets both manifestGeneratePaths and the annotation ${PATH_ANNOTATION}\nRemove the annotation.`,
    ),
  ),
});

export type GeneratorSpec = v.InferOutput<typeof generatorSchema>["spec"];
export type GeneratorSource = v.InferOutput<typeof source>;
