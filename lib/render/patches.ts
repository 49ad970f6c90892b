import { isMapping } from "../base/data.ts";
import { fail, failIfAny, faultsOf, mapAll, messageOf } from "../base/fault.ts";
import { didYouMean } from "../base/nearest.ts";
import { applyPatches, type Patch, type PatchResult } from "../kustomize/patch.ts";
import type { Release, ReleasePatch } from "../load/release.ts";
import { lineMapOf, parseDocument, splitDocuments } from "../manifest/document.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { groupOf, scopeAmong } from "../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf, type Resource, withObject } from "../manifest/resource.ts";
import type { Context } from "../project/context.ts";
import { resolvePath } from "../repository/paths.ts";
import { suggestPath } from "../repository/select.ts";

/** The resources with the release's `spec.patches` applied. One that no patch changes keeps its text. */
export async function withPatches(
  resources: Resource[],
  release: Release,
  context: Context,
  compareWithPlaceholders: () => Promise<unknown>,
): Promise<Resource[]> {
  const { session, notes, secretTracker, holdsSecrets, invocation } = context;
  const placeOfPatch = (index?: number) =>
    placeOf(release.resource, ["spec", "patches", ...index === undefined ? [] : [index]]);
  const patches = mapAll(release.patches.entries(), ([, it]) => readPatch(it, context), ([at]) => placeOfPatch(at));
  const scope = scopeAmong(resources);
  const namespaceOf = ({ apiVersion, kind }: KubeObject): string | undefined =>
    scope(groupOf(apiVersion), kind) === "cluster" ? undefined : invocation.destinationNamespace ?? release.namespace;
  const objects = resources.map(({ object }) => object);

  let result: PatchResult;
  try {
    // A chart's made-up password must stay out of the cache too.
    result = await applyPatches(
      { objects, patches, namespaceOf, confidential: holdsSecrets || notes.mayBeRandom },
      session,
    );
  } catch (error) {
    const message = messageOf(error).replace("cannot build it", "cannot apply spec.patches");
    if (holdsSecrets) await compareWithPlaceholders();
    else secretTracker.record({ text: message });
    if (!holdsSecrets || secretTracker.isPublic(message)) {
      fail(message, { ...placeOfPatch(), hint: faultsOf(error)[0].hint });
    }
    fail("kustomize cannot apply spec.patches; its message is withheld, since it depends on a secret", placeOfPatch());
  }
  failIfAny(result.unmatched.map((index) => ({
    ...placeOfPatch(index),
    message: `spec.patches[${index}] matches none of the release's resources`,
    hint: hintFor(patches[index], objects),
  })));

  const patched = resources.flatMap((resource, index) => {
    const object = result.objects[index];
    if (object === resource.object) return resource;
    return object ? patchedResource(resource, object, context) : [];
  });
  secretTracker.record(patched.filter((it) => !resources.includes(it)));
  return patched;
}

/** A patch's file is not a template, as it is none to Kustomize. */
function readPatch({ target, patch, path }: ReleasePatch, { tree, dir, secretTracker, holdsSecrets }: Context): Patch {
  let content: unknown = patch;
  if (path !== undefined) {
    const file = resolvePath(dir, path);
    if (!tree.kind(file)) fail(`the patch "${file}" does not exist`, { hint: suggestPath(tree, file) });
    secretTracker.record({ text: tree.text(file) });
    content = parsePatch({ file, text: tree.text(file) });
  } else if (typeof patch === "string") content = parsePatch({ file: "", text: patch, secret: holdsSecrets });
  if (isMapping(content) || (Array.isArray(content) && content.length > 0)) return { target, content };
  fail("a patch has to be a mapping to merge, or a list of JSON patch operations");
}

function parsePatch(source: { file: string; text: string; secret?: boolean }): unknown {
  const [document, second] = splitDocuments(source);
  if (second) {
    fail("a patch has to be one YAML document", { hint: "Give each document an item and a target of its own." });
  }
  return document && parseDocument(document).value;
}

function hintFor({ target: { kind, name } }: Patch, objects: KubeObject[]): string | undefined {
  const ofKind = objects.filter((it) => !kind || it.kind === kind);
  if (kind && ofKind.length === 0) return didYouMean(kind, objects.map((it) => it.kind));
  const names = ofKind.flatMap((it) => metadataText(it, "name") ?? []);
  return name && !names.includes(name) ? didYouMean(name, names) : undefined;
}

/** A patch can move a secret into any object, so in a release with secrets the result counts as text that may hold one. */
function patchedResource(resource: Resource, object: KubeObject, { holdsSecrets }: Context): Resource {
  const patched = withObject(resource, object);
  if (!holdsSecrets) return patched;
  const text = emitYaml(object);
  const source = {
    file: resource.document.source.file,
    text,
    lineMap: lineMapOf(() => [placeOf(resource)]),
    secret: true,
  };
  return { ...patched, item: undefined, document: { source, offset: 0, text, portable: true } };
}
