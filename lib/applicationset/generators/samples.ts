// A generator that asks a server takes the server's answers from a file of samples, and makes of them the parameters
// that Argo CD would.

import { type FieldPath, isMapping, type Mapping, own, valueAt } from "../../base/data.ts";
import type { Samples, ServerGenerator } from "../../project/samples.ts";
import { asStringMap } from "../go_template/values.ts";
import { normalizeName } from "../normalize_name.ts";
import { flatten, valuesAdder } from "../parameters.ts";
import type { Parameters, Substitution } from "../substitution.ts";

/** Undefined if there are no samples for that kind of generator. `generator` is what stands under the kind's key. */
export function sampleParameters(
  samples: Samples | undefined,
  kind: ServerGenerator,
  generator: unknown,
  path: FieldPath,
  substitution: Substitution,
): Parameters[] | undefined {
  const { goTemplate } = substitution;
  const values = mappingOf(own(generator, "values")) as Record<string, string>;
  const withValues = valuesAdder(values, [...path, "values"], substitution);
  switch (kind) {
    case "pullRequest":
      return samples?.pullRequest?.map((it) => withValues(pullRequestParameters(it, goTemplate)));
    case "scmProvider":
      return samples?.scmProvider?.map((it) => withValues(repositoryParameters(it)));
    case "plugin": {
      const input = { parameters: mappingOf(valueAt(generator, ["input", "parameters"])) };
      return samples?.plugin?.map((it) => withValues({ ...goTemplate ? it : flatten(it), generator: { input } }));
    }
    case "clusterDecisionResource": {
      // This generator alone takes its values as they are written.
      const plain = goTemplate ? { values: asStringMap(values) } : flatten({ values });
      return samples?.clusterDecisionResource?.map((it) => ({ ...it, ...Object.keys(values).length > 0 && plain }));
    }
  }
}

function pullRequestParameters(sample: NonNullable<Samples["pullRequest"]>[number], goTemplate: boolean): Parameters {
  const { number, labels, ...texts } = sample;
  return {
    ...texts,
    number: String(number),
    branch_slug: slugOf(texts.branch),
    target_branch_slug: slugOf(texts.target_branch),
    head_short_sha: texts.head_sha.slice(0, 8),
    head_short_sha_7: texts.head_sha.slice(0, 7),
    ...goTemplate && { labels },
  };
}

function repositoryParameters(sample: NonNullable<Samples["scmProvider"]>[number]): Parameters {
  const { labels, repository_id: id, ...texts } = sample;
  return {
    ...texts,
    repository_id: typeof id === "number" ? BigInt(id) : id,
    short_sha: texts.sha.slice(0, 8),
    short_sha_7: texts.sha.slice(0, 7),
    labels: labels.join(","),
    branchNormalized: normalizeName(texts.branch),
  };
}

/** Argo CD cuts a slug at a dash, so that it fits in 50 characters. Unlike there, other alphabets are not spelt out. */
function slugOf(branch: string): string {
  const spelt = branch.normalize("NFD").replace(/\p{M}|["']/gu, "").replaceAll("&", "and").replaceAll("@", "at");
  const slug = (spelt.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");
  return slug.length <= 50 ? slug : /^.{1,50}(?=-)/.exec(slug)?.[0] ?? slug.slice(0, 50);
}

function mappingOf(value: unknown): Mapping {
  return isMapping(value) ? value : {};
}
