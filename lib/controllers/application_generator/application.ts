import { PATH_ANNOTATION } from "../../argocd/path_annotation.ts";
import { escapeEnvValue, PLUGIN_ENV, PLUGIN_NAME } from "../../argocd/plugin.ts";
import { isMapping, type Mapping, valueAt, withValueAt } from "../../base/data.ts";
import type { Release } from "../../load/release.ts";
import { dirOf, nameOf } from "../../repository/paths.ts";
import type { ApplicationFields } from "./fields.ts";
import type { GeneratorSource, GeneratorSpec } from "./schema.ts";

/** `annotation` is the path annotation, if there is one. */
export type Builder = (fields: ApplicationFields, release: Release, file: string, annotation?: string) => Mapping;

/** Makes the Applications of one source. What is the same in all of them is shared. */
export function applicationBuilder(
  spec: GeneratorSpec,
  source: GeneratorSource,
  handed: Record<string, string>,
): Builder {
  const { server, name: cluster, namespace } = spec.destination;
  const finalizers = spec.finalizers?.length ? spec.finalizers : undefined;
  const syncPolicy = withoutNulls(spec.syncPolicy);
  const handedEnv = envList(handed);

  return ({ name, project, labels, annotations }, release, file, annotation) => ({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace, labels, annotations, finalizers },
    spec: {
      project,
      source: {
        repoURL: source.repoURL,
        path: dirOf(file),
        targetRevision: source.targetRevision || "HEAD",
        plugin: {
          name: PLUGIN_NAME,
          env: [
            { name: PLUGIN_ENV.input, value: escapeEnvValue(nameOf(file)) },
            { name: PLUGIN_ENV.releaseName, value: release.name },
            { name: PLUGIN_ENV.releaseNamespace, value: release.namespace },
            ...handedEnv,
            ...annotation === undefined ? [] : envList({ [PLUGIN_ENV.inputs]: annotation }),
          ],
        },
      },
      destination: { server: server ?? undefined, name: cluster ?? undefined, namespace: release.namespace },
      syncPolicy,
    },
  });
}

/** The annotation has to agree with the plugin variables, so it is set last, whatever a release overrides. */
export function withPathAnnotation(application: Mapping, annotation: string | undefined): Mapping {
  return withValueAt(application, ["metadata", "annotations", PATH_ANNOTATION], annotation);
}

/** Argo CD removes a sync policy that says nothing, and the parent would then be out of sync for good. */
export function withoutEmptySyncPolicy(application: Mapping): Mapping {
  const policy = valueAt(application, ["spec", "syncPolicy"]);
  const saysNothing = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);
  if (!isMapping(policy) || !Object.values(policy).every(saysNothing)) return application;
  return withValueAt(application, ["spec", "syncPolicy"], undefined);
}

function envList(variables: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(variables).map(([name, value]) => ({ name, value: escapeEnvValue(value) }));
}

function withoutNulls(value: unknown): unknown {
  if (!isMapping(value)) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).flatMap(([key, it]) => it === null ? [] : [[key, withoutNulls(it)]]));
}
