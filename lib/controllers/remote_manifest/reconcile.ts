import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { decodeFile } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Work } from "../../manager/controller.ts";
import { readOutput } from "../../manifest/output.ts";
import { placeOf, type Resource, validateResource } from "../../manifest/resource.ts";
import { obtainRemote, vendorOf } from "../../project/vendor.ts";
import type { Access } from "../../repository/access.ts";
import { cachedBytes } from "../../repository/cached_bytes.ts";
import { downloadOnce } from "../../repository/download.ts";
import type { Remote } from "../../repository/vendored.ts";
import { refuseSecretsIn } from "../../secrets/faults.ts";
import { moveInto } from "./namespace.ts";
import { remoteManifestSchema } from "./schema.ts";

export async function fetchManifest(resource: Resource, { context }: Work): Promise<Resource[]> {
  const { metadata, spec } = validateResource(remoteManifestSchema(), resource);
  const [url, sha256] = [spec.url.trim(), spec.sha256?.toLowerCase()];
  refuseSecretsIn({ url }, context.secretTracker);
  const target = !spec.overrideNamespace ? undefined : metadata.namespace ??
    fail("overrideNamespace needs a metadata.namespace", placeOf(resource, ["spec", "overrideNamespace"]));

  // With the digest in its name, the vendored copy of an earlier pin is not taken for this one's.
  const remote: Remote = { type: "manifest", url, version: sha256 };
  const bytes = await obtainRemote(vendorOf(context), remote, () => fetchOnce(remote, context.session));
  requirePin(remote, bytes);
  const text = textOf(bytes, url);
  context.secretTracker.record({ text });
  // The namespace that its objects are moved to may be a secret.
  const resources = readOutput(text, resource, { secret: target !== undefined && resource.document.source.secret });
  // More likely a server's slip than a wish to have everything pruned.
  if (resources.length === 0) fail(`${url} holds no resources`);
  const defaultNamespace = target ?? resource.defaultNamespace;
  return (target ? moveInto(target, resources) : resources).map((it) => ({ ...it, defaultNamespace }));
}

/** Only a digest says that a copy from an earlier run is still right. */
async function fetchOnce(remote: Remote, access: Access): Promise<Uint8Array> {
  const fetch = (): Promise<Uint8Array> => downloadOnce(remote.url, access);
  if (remote.version === undefined) return await fetch();
  const key = `manifest\0${remote.url}\0${remote.version}`;
  return await cachedBytes(access.cache, key, async () => requirePin(remote, await fetch()));
}

function requirePin({ url, version: pin }: Remote, bytes: Uint8Array): Uint8Array {
  if (pin === undefined || host.sha256(bytes) === pin) return bytes;
  fail(`${url} has the digest ${host.sha256(bytes)}, but spec.sha256 is ${pin}`, {
    hint: "Review what has changed before you update spec.sha256.",
  });
}

function textOf(bytes: Uint8Array, url: string): string {
  try {
    return decodeFile(bytes, url);
  } catch (error) {
    throw new Failure(faultsOf(error).map(({ message }) => ({ message: `${url} ${message}` })));
  }
}
