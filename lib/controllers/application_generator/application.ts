import { declaredEnv, type DeclaredInputs, PATH_ANNOTATION } from "../../argocd/path_annotation.ts";
import { escapeEnvValue, PLUGIN_ENV, PLUGIN_NAME } from "../../argocd/plugin.ts";
import { isMapping, type Mapping, withValueAt } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { suggest } from "../../base/nearest.ts";
import type { Release } from "../../load/release.ts";
import { OBJECT_NAME } from "../../manifest/names.ts";
import { placeOf } from "../../manifest/resource.ts";
import { dirOf, nameOf, stemOf } from "../../repository/paths.ts";
import type { GeneratorSource, GeneratorSpec } from "./schema.ts";

export type Builder = (name: string, release: Release, file: string, declared: DeclaredInputs | undefined) => Mapping;

/** Makes the Applications of one source. What is the same in all of them is shared. */
export function applicationBuilder(
  spec: GeneratorSpec,
  source: GeneratorSource,
  handed: Record<string, string>,
): Builder {
  const { server, name: cluster, namespace } = spec.destination;
  const [labels, annotations, finalizers] = [spec.labels, spec.annotations, spec.finalizers]
    .map((it) => it && Object.keys(it).length > 0 ? it : undefined);
  const syncPolicy = withoutNulls(spec.syncPolicy);
  const handedEnv = envList(handed);

  return (name, release, file, declared) => ({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace, labels, annotations, finalizers },
    spec: {
      project: spec.project || "default",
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
            ...declared ? envList(declaredEnv(declared)) : [],
          ],
        },
      },
      destination: { server: server ?? undefined, name: cluster ?? undefined, namespace: release.namespace },
      syncPolicy,
    },
  });
}

/** The annotation has to agree with the plugin variables, so it is set last, whatever a release overrides. */
export function withPathAnnotation(application: Mapping, declared: DeclaredInputs | undefined): Mapping {
  return withValueAt(application, ["metadata", "annotations", PATH_ANNOTATION], declared?.annotation);
}

function envList(variables: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(variables).map(([name, value]) => ({ name, value: escapeEnvValue(value) }));
}

function withoutNulls(value: unknown): unknown {
  if (!isMapping(value)) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).flatMap(([key, it]) => it === null ? [] : [[key, withoutNulls(it)]]));
}

export type Namer = (release: Release, file: string) => string;

export function compileNameTemplate(template: string | null | undefined, generatorName: string | undefined): Namer {
  const placeholders: Record<string, Namer> = {
    ".release.name": ({ name }) => name,
    ".release.namespace": ({ namespace }) => namespace,
    ".generator.name": () => generatorName!,
    ".path.dir": (_, file) => dirOf(file).replaceAll("/", "-"),
    ".path.dirname": (_, file) => nameOf(dirOf(file)),
    ".path.stem": (_, file) => stemOf(file),
  };
  const parts = (template ?? "{{ .release.name }}").split(/\{\{([^{}]*)\}\}/).map((written, index): Namer => {
    if (index % 2 === 0) return () => written;
    const part = written.replace(/^-|-$/g, "").trim();
    if (part === ".generator.name" && !generatorName) fail(`${part} is used, but the generator has no metadata.name`);
    if (Object.hasOwn(placeholders, part)) return placeholders[part];
    fail(`applicationNameTemplate cannot use "${part}"`, { hint: suggest(part, Object.keys(placeholders)) });
  });

  return (release, file) => {
    const name = parts.map((part) => part(release, file)).join("");
    if (OBJECT_NAME.pattern.test(name)) return name;
    fail(`applicationNameTemplate gives "${name}", which is not a valid name`, {
      ...placeOf(release.resource),
      hint: OBJECT_NAME.hint,
    });
  };
}
