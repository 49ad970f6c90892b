// The file that stands in for the servers that some generators ask. It has, for each ApplicationSet by its name and
// for each kind of generator in that set, what the server might answer.

import * as v from "valibot";
import { fail } from "../base/fault.ts";
import { anyMapping, fields, filledText, mapOf, validate } from "../base/schema.ts";
import { parseDocument, placeOfField, splitDocuments } from "../manifest/document.ts";

function samplesSchema() {
  const wholeNumber = v.pipe(v.number(), v.integer("must be a whole number"));
  const labels = v.optional(v.array(v.string()), []);
  // A source at this revision is read from the working tree.
  const sha = v.optional(filledText, "HEAD");
  const pullRequest = fields({
    // Argo CD makes text of it.
    number: v.union([wholeNumber, v.pipe(v.string(), v.digits("must be a whole number"))]),
    branch: filledText,
    target_branch: v.optional(filledText, "main"),
    head_sha: sha,
    title: v.optional(v.string(), ""),
    author: v.optional(v.string(), ""),
    labels,
  });
  const repository = fields({
    organization: filledText,
    repository: filledText,
    repository_id: v.optional(v.union([v.string(), wholeNumber]), ""),
    url: filledText,
    branch: v.optional(filledText, "main"),
    sha,
    labels,
  });
  const decision = v.pipe(mapOf(v.string()), v.check((it) => Boolean(it.name && it.server), "needs name and server"));
  return fields({
    pullRequest: v.optional(v.array(pullRequest)),
    scmProvider: v.optional(v.array(repository)),
    plugin: v.optional(v.array(anyMapping)),
    clusterDecisionResource: v.optional(v.array(decision)),
  });
}

/** The samples for one ApplicationSet. */
export type Samples = v.InferOutput<ReturnType<typeof samplesSchema>>;

export type ServerGenerator = keyof Samples;

export interface SamplesFile {
  readonly file: string;
  /** By the name of the ApplicationSet. */
  readonly bySet: Record<string, Samples>;
}

export function parseSamples(text: string, file: string): SamplesFile {
  const documents = splitDocuments({ file, text }).map((document) => ({ document, ...parseDocument(document) }))
    .filter(({ value }) => value !== null && value !== undefined);
  const [first, second] = documents;
  if (!first) return { file, bySet: {} };
  if (second) fail("has a second document", { ...placeOfField(second.document), hint: "Remove the --- before it." });
  if (first.repeatsKey) fail("repeats a key, of which only the last would count", { file });
  return { file, bySet: validate(mapOf(samplesSchema()), first.value, (path) => placeOfField(first.document, path)) };
}
