import * as v from "valibot";
import type { Mapping } from "../base/data.ts";
import { anyMapping, mapOf } from "../base/schema.ts";

// The fields of an ApplicationSet that decide its Applications. Others are let through, as the API server does.

const text = v.nullish(v.string(), "");
const flag = v.nullish(v.boolean(), false);
const listOf = <T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> => v.nullish(v.array(item), []);
const texts = v.nullish(mapOf(v.string()), {});
const template = v.nullish(anyMapping);

const selector = v.nullish(
  v.object({
    matchLabels: texts,
    matchExpressions: listOf(v.object({ key: v.string(), operator: v.string(), values: listOf(v.string()) })),
  }),
  { matchExpressions: [] },
);

const paths = listOf(v.object({ path: v.string(), exclude: flag }));

const list = v.object({ elements: listOf(anyMapping), elementsYaml: text, template });
const clusters = v.object({ selector, values: texts, flatList: flag, template });
const git = v.object({
  repoURL: v.string(),
  revision: text,
  directories: paths,
  files: paths,
  pathParamPrefix: text,
  values: texts,
  template,
});

export type Selector = v.InferOutput<typeof selector>;
export type ListGenerator = v.InferOutput<typeof list>;
export type ClustersGenerator = v.InferOutput<typeof clusters>;
export type GitGenerator = v.InferOutput<typeof git>;

/** A matrix or a merge. */
export interface Combination {
  generators: Generator[];
  mergeKeys: string[];
  template?: Mapping | null;
}

/** One item of a list of generators. Any key but `selector` names a kind of generator. */
export interface Generator extends Mapping {
  selector: Selector;
  list?: ListGenerator | null;
  clusters?: ClustersGenerator | null;
  git?: GitGenerator | null;
  matrix?: Combination | null;
  merge?: Combination | null;
}

const combination: v.GenericSchema<unknown, Combination> = v.object({
  generators: listOf(v.lazy(() => generator)),
  mergeKeys: listOf(v.string()),
  template,
});

const generator: v.GenericSchema<unknown, Generator> = v.looseObject({
  selector,
  list: v.nullish(list),
  clusters: v.nullish(clusters),
  git: v.nullish(git),
  matrix: v.nullish(combination),
  merge: v.nullish(combination),
});

export const applicationSetSchema = v.object({
  spec: v.object({
    generators: v.array(generator),
    template: v.looseObject({ spec: v.looseObject({ project: v.string(), destination: anyMapping }) }),
    templatePatch: v.nullish(v.string()),
    goTemplate: flag,
    goTemplateOptions: listOf(
      v.picklist(["missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"]),
    ),
    syncPolicy: v.nullish(v.object({ preserveResourcesOnDeletion: flag }), {}),
  }),
});

export type ApplicationSetSpec = v.InferOutput<typeof applicationSetSchema>["spec"];
