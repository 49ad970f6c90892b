// Patches objects by running Kustomize on them. Kustomize does not tell which objects a patch matched, so they are marked
// with annotations of the kind that it keeps to itself:
//
//     object 3 goes in with           nyl-object: "3"
//     patch 0 is preceded by one with the same target, which adds      nyl-patch-0: matched

import { isMapping, type Mapping, own, textAt, valueAt, withValueAt } from "../base/data.ts";
import { splitDocuments } from "../manifest/document.ts";
import { emitJson } from "../manifest/emit.ts";
import { escapeUnprintable } from "../manifest/emit_yaml.ts";
import { differingPaths } from "../manifest/fields.ts";
import { type KubeObject, metadataText, resourcesIn } from "../manifest/resource.ts";
import type { Access } from "../repository/access.ts";
import { kustomizeBuild } from "./build.ts";

export interface Patch {
  /** Kustomize's selector: `kind`, `name`, `labelSelector` and so on. */
  target: Record<string, string | undefined>;
  /** A mapping is a strategic merge patch, and a list holds the operations of a JSON patch. */
  content: Mapping | unknown[];
}

export interface PatchJob {
  objects: readonly KubeObject[];
  patches: readonly Patch[];
  /** The namespace in which a target finds an object that names none; undefined for one that is in none. */
  namespaceOf(object: KubeObject): string | undefined;
  /** Whether the objects or patches may hold secrets. */
  confidential: boolean;
}

export interface PatchResult {
  /** By position: the very same object if no patch changed it, and undefined if one deleted it. */
  objects: (KubeObject | undefined)[];
  /** The positions of the patches that matched nothing. */
  unmatched: number[];
}

const ANNOTATIONS = ["metadata", "annotations"];
const MARK = "internal.config.kubernetes.io/nyl-";
const LOCAL_CONFIG = "config.kubernetes.io/local-config";

export async function applyPatches(job: PatchJob, access: Access): Promise<PatchResult> {
  const { objects, patches } = job;
  // Kustomize is slow on many objects, and most patches name a kind. A new name changes the references to an object too.
  const renames = patches.some(({ content }) => /"\/metadata(\/name(space)?)?"/.test(emitJson(content)));
  const sent = [...objects.keys()].filter((at) =>
    renames || patches.some(({ target }) => mayMatch(target, objects[at]))
  );
  const disguises = new Map(sent.map((at) => [at, disguiseOf(objects[at], at, job)]));
  const input = sent.map((at) => disguised(objects[at], disguises.get(at)!));
  const steps = patches.flatMap((patch, index) => [markerFor(patch, index), patch]);
  const output = input.length === 0 ? [] : await build(input, steps, job, access);

  const unmatched: number[] = [];
  for (const index of patches.keys()) {
    const isMarked = (object: KubeObject): boolean => markOf(object, `patch-${index}`) !== undefined;
    if (output.some(isMarked)) continue;
    // The patch may have deleted the object, and the mark with it.
    const before = input.length === 0 ? [] : await build(input, steps.slice(0, 2 * index + 1), job, access);
    if (!before.some(isMarked)) unmatched.push(index);
  }

  const patched = objects.map((object, at): KubeObject | undefined => disguises.has(at) ? undefined : object);
  let last = -1;
  for (const object of output) {
    const at = last = positionOf(object, sent.filter((it) => it > last), objects);
    const plain = undisguised(object, disguises.get(at)!);
    patched[at] = differingPaths(plain, withoutMarks(objects[at])).length === 0 ? objects[at] : plain;
  }
  return { objects: patched, unmatched };
}

/** A target's kind and name are regular expressions, which only Kustomize is trusted to match. */
function mayMatch({ kind, name }: Patch["target"], object: KubeObject): boolean {
  const allows = (pattern: string | undefined, text: string | undefined): boolean =>
    !pattern || /[^\w-]/.test(pattern) || pattern === text;
  return allows(kind, object.kind) && allows(name, metadataText(object, "name"));
}

function markerFor({ target }: Patch, index: number): Patch {
  // Kustomize gives every object annotations before a JSON patch, which unlike a merge changes nothing else.
  const path = `/metadata/annotations/${MARK.replace("/", "~1")}patch-${index}`;
  return { target, content: [{ op: "add", path, value: "matched" }] };
}

function markOf(object: KubeObject, name: string): string | undefined {
  return textAt(object, [...ANNOTATIONS, MARK + name]);
}

/** A patch that replaces all annotations takes the mark too. The order of the objects stays, which tells the rest. */
function positionOf(object: KubeObject, later: number[], objects: readonly KubeObject[]): number {
  const mark = markOf(object, "object");
  const isAlike = (at: number): boolean =>
    objects[at].kind === object.kind && metadataText(objects[at], "name") === metadataText(object, "name");
  return mark === undefined ? later.find(isAlike) ?? later[0] : Number(mark);
}

/** Fields that have another value while Kustomize sees the object. */
type Disguise = { path: string[]; real: unknown; shown: unknown }[];

function disguiseOf(object: KubeObject, at: number, { namespaceOf }: PatchJob): Disguise {
  const shown: [string[], unknown][] = [
    [[...ANNOTATIONS, `${MARK}object`], String(at)],
    // Kustomize would leave such an object out.
    [[...ANNOTATIONS, LOCAL_CONFIG], undefined],
    [["metadata", "name"], metadataText(object, "name") ?? `${metadataText(object, "generateName")}${at}`],
    [["metadata", "namespace"], metadataText(object, "namespace") ?? namespaceOf(object)],
  ];
  return shown.map(([path, value]) => ({ path, real: valueAt(object, path), shown: value }));
}

function disguised(object: KubeObject, disguise: Disguise): Mapping {
  return disguise.reduce((it: Mapping, { path, shown }) => withValueAt(it, path, shown), object);
}

function undisguised(object: KubeObject, disguise: Disguise): KubeObject {
  const untouched = disguise.filter(({ path, shown }) => valueAt(object, path) === shown);
  return withoutMarks(untouched.reduce((it: Mapping, { path, real }) => withValueAt(it, path, real), object));
}

function withoutMarks(object: Mapping): KubeObject {
  const kept = Object.entries(valueAt(object, ANNOTATIONS) ?? {}).filter(([key]) => !key.startsWith(MARK));
  return withValueAt(object, ANNOTATIONS, kept.length > 0 ? Object.fromEntries(kept) : undefined) as KubeObject;
}

/** Everything goes in as JSON, since Kustomize reads some plain YAML otherwise than Kubernetes does, such as dates. */
async function build(
  objects: Mapping[],
  steps: Patch[],
  { confidential }: PatchJob,
  access: Access,
): Promise<KubeObject[]> {
  const encode = (value: unknown): Uint8Array => new TextEncoder().encode(escapeUnprintable(withStandIns(value)));
  const file = "kustomization.yaml";
  // The steps are markers and patches in turn, and Kustomize names a patch by its file.
  const fileOf = (step: number): string => `${step % 2 === 0 ? "marker" : "patches"}[${Math.floor(step / 2)}]`;
  const kustomization = {
    resources: objects.map((_, index) => `${index}.json`),
    patches: steps.map(({ target }, step) => ({ target, path: fileOf(step) })),
    sortOptions: { order: "fifo" },
  };
  const files = new Map([
    [file, encode(kustomization)],
    ...objects.map((object, index) => [`${index}.json`, encode(object)] as const),
    ...steps.map((patch, step) => [fileOf(step), encode(completed(patch))] as const),
  ]);
  const folder = { file, files, wanted: new Map(), charts: new Set<string>(), needs: new Map(), unsupported: [] };
  const { text } = await kustomizeBuild({ folder, confidential }, access);
  return splitDocuments({ file, text: withoutStandIns(text), secret: confidential }).flatMap(resourcesIn)
    .map(({ object }) => object);
}

/**
 * JSON for Kustomize, which would round a very large integer, and refuses or loses the controls from DEL on. Private
 * characters stand in: U+10FF85 for U+0085, and a text that starts with U+10FF00 for an integer.
 */
function withStandIns(value: unknown): string {
  return JSON.stringify(value, (_, it) => typeof it === "bigint" ? `\u{10ff00}${it}` : it)
    .replace(/[\x7f-\x9f]/g, (control) => String.fromCodePoint(0x10ff00 + control.charCodeAt(0)));
}

/** Kustomize prints those characters as escapes, in double quotes. */
function withoutStandIns(yaml: string): string {
  return yaml.replace(/"\\U0010FF00(-?\d+)"/g, "$1").replace(/\\U0010FF(?=7F|[89][\dA-F])/g, "\\x");
}

/** Kustomize wants a kind and a name in a strategic merge patch, although the target decides and they are ignored. */
function completed({ content }: Patch): unknown {
  if (!isMapping(content)) return content;
  return { apiVersion: "v1", kind: "Any", ...content, metadata: { name: "any", ...own(content, "metadata") ?? {} } };
}
