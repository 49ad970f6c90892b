// KSOPS is a Kustomize plugin that decrypts manifests. A preview runs no plugin and has no key, so it gives Kustomize
// the same objects with a placeholder for each encrypted value.

import { isMapping, listAt, type Mapping, own, textAt, withValueAt } from "../base/data.ts";
import { fail, type Fault } from "../base/fault.ts";
import { decodeBase64 } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { annotationOf } from "../manifest/annotations.ts";
import { isKind } from "../manifest/identity.ts";
import { type KubeObject, placeOf, readResources, type Resource } from "../manifest/resource.ts";
import { dirOf, nameOf, resolvePath, tryResolve } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { placeholdersOf } from "../secrets/placeholders.ts";
import { readSopsEnvFile, readSopsFile } from "../secrets/read_sops_file.ts";
import { asCiphertext, type SopsFile } from "../secrets/sops_file.ts";
import { findField } from "./fields.ts";

/** What takes the place of one KSOPS generator in a kustomization. */
export interface KsopsOutput {
  /** For `resources`. */
  objects: KubeObject[];
  /** For `generators`: the configurations of Kustomize's own, for the objects that merge, replace or take a hash. */
  generators: Mapping[];
  files: SopsFile[];
  /** What cannot be known without the key. */
  unsupported: Fault[];
}

const BEHAVIOR = "kustomize.config.k8s.io/behavior";
const NEEDS_HASH = "kustomize.config.k8s.io/needs-hash";

/** Parts the KSOPS generators of the kustomization in `file` from the rest of it. */
export function ksopsGeneratorsOf(
  kustomization: Mapping,
  tree: Tree,
  file: string,
): { generators: Resource[]; rest: Mapping } {
  const entries = findField(kustomization, "generators.*");
  const configurations = entries.map(({ value }) => ksopsConfigurationsAt(String(value), tree, file));
  const generators = configurations.flat();
  if (generators.length === 0) return { generators, rest: kustomization };
  const others = entries.filter((_, index) => configurations[index].length === 0).map(({ value }) => value);
  return { generators, rest: withValueAt(kustomization, entries[0].path.slice(0, 1), others) };
}

/** An entry of `generators` is a configuration's text, or its file. None unless it configures KSOPS and nothing else. */
function ksopsConfigurationsAt(entry: string, tree: Tree, kustomization: string): Resource[] {
  const path = entry.includes("\n") ? undefined : tryResolve(dirOf(kustomization), entry);
  const isFile = path !== undefined && tree.locate(path).kind === "file";
  const source = isFile ? { file: path, text: tree.text(path) } : { file: kustomization, text: entry };
  if (!source.text.includes("viaduct.ai/")) return [];
  const resources = readResources(source);
  return resources.every(({ object }) => isKind(object, "viaduct.ai", "ksops")) ? resources : [];
}

/** Whether Kustomize runs the generator as a program that the configuration names, which takes `--enable-exec`. */
export function runsAsFunction({ object }: Resource): boolean {
  return annotationOf(object, "config.kubernetes.io/function") !== undefined;
}

/** The paths in `generator` start at `dir`, the folder of the kustomization that runs it. */
export function ksopsOutput(generator: Resource, tree: Tree, dir: string): KsopsOutput {
  const { object: config } = generator;
  if (!config.files && !config.secretFrom) {
    fail("the KSOPS generator has neither files nor secretFrom", placeOf(generator));
  }
  const manifests = listAt(config, ["files"])
    .map((path) => requireEncrypted(resolvePath(dir, String(path)), (file) => readSopsFile(tree, file)));
  const secrets = listAt(config, ["secretFrom"]).map((entry) => secretFrom(entry, tree, dir));

  const unsupported = manifests.filter(hidesIdentity).map(({ file }) => ({
    file,
    message: "SOPS has encrypted an object's kind or name, and nyl decrypts nothing for KSOPS",
  }));
  const all = [...manifests.flatMap(placeholdersOf) as KubeObject[], ...secrets.map(({ object }) => object)];
  return {
    objects: all.filter((it) => !needsGenerator(it)).map(withoutOptions),
    generators: all.filter(needsGenerator).map(builtInGenerator),
    files: [...manifests, ...secrets.flatMap(({ files }) => files)],
    unsupported,
  };
}

function requireEncrypted(file: string, read: (file: string) => SopsFile | undefined): SopsFile {
  return read(file) ?? fail("is not encrypted with SOPS, so KSOPS cannot decrypt it", { file });
}

function hidesIdentity({ documents }: SopsFile): boolean {
  const paths = [["apiVersion"], ["kind"], ["metadata", "name"], ["metadata", "namespace"]];
  return documents.some((document) => paths.some((path) => asCiphertext(textAt(document, path))));
}

/** A Secret with a key for each whole file, and for each variable of an env file. */
function secretFrom(entry: unknown, tree: Tree, dir: string): { object: KubeObject; files: SopsFile[] } {
  const wholeFiles = (field: string): SopsFile[] =>
    listAt(entry, [field]).map((written) => {
      const [key, path] = String(written).split("=");
      return wholeFile(tree, resolvePath(dir, path ?? key), path === undefined ? nameOf(key) : key);
    });
  const envFiles = listAt(entry, ["envs"])
    .map((path) => requireEncrypted(resolvePath(dir, String(path)), (file) => readSopsEnvFile(tree, file)));
  const asText = [...wholeFiles("files"), ...envFiles];
  const asBytes = wholeFiles("binaryFiles");
  const valuesOf = (files: SopsFile[]): Mapping => Object.assign({}, ...files.flatMap(placeholdersOf));
  const object = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: own(entry, "metadata"),
    ...textAt(entry, ["type"]) && { type: own(entry, "type") },
    ...asText.length > 0 && { stringData: valuesOf(asText) },
    ...asBytes.length > 0 && { data: valuesOf(asBytes) },
  };
  return { object, files: [...asText, ...asBytes] };
}

/** A file of any format, as one value that changes when the file does. Its hexadecimal digits pass for base64. */
function wholeFile(tree: Tree, file: string, key: string): SopsFile {
  return { file, text: "", documents: [{ [key]: `c2VjcmV0${host.sha256(tree.bytes(file))}` }], recipients: "" };
}

function needsGenerator(object: KubeObject): boolean {
  const hasOptions = annotationOf(object, NEEDS_HASH) === "true" || ["merge", "replace"].includes(behaviorOf(object));
  return hasOptions && (isKind(object, "", "Secret") || isKind(object, "", "ConfigMap"));
}

function behaviorOf(object: KubeObject): string {
  return annotationOf(object, BEHAVIOR) ?? "create";
}

/** Kustomize takes these two annotations off what a plugin generates. */
function withoutOptions(object: KubeObject): KubeObject {
  const without = (below: Mapping, key: string): Mapping =>
    withValueAt(below, ["metadata", "annotations", key], undefined);
  return [BEHAVIOR, NEEDS_HASH].reduce(without, object) as KubeObject;
}

function builtInGenerator(object: KubeObject): Mapping {
  const { name, namespace, labels, annotations } = withoutOptions(object).metadata as Mapping;
  const isSecret = object.kind === "Secret";
  const pairs = (field: string, isEncoded: boolean): string[] => {
    const values = object[field];
    return Object.entries(isMapping(values) ? values : {})
      .map(([key, value]) => `${key}="${(isEncoded && decodeBase64(String(value))) || value}"`);
  };
  return {
    apiVersion: "builtin",
    kind: `${object.kind}Generator`,
    metadata: { name, namespace },
    behavior: behaviorOf(object),
    ...isSecret && { type: object.type },
    literals: [...pairs("data", isSecret), ...pairs("stringData", false)],
    options: { labels, annotations, disableNameSuffixHash: annotationOf(object, NEEDS_HASH) !== "true" },
  };
}
