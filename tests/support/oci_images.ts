// Adds images that hold manifests to the tests' registry.

import { gzipSync } from "node:zlib";
import { folder } from "./repo.ts";
import { sha256 } from "./servers/chart_package.ts";

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";

/** A layer with these files, which the real tar packs. */
export function layerOf(files, mediaType = "application/vnd.oci.image.layer.v1.tar+gzip") {
  const { stdout } = new Deno.Command("tar", { args: ["-c", "-f", "-", "-C", folder(files).dir, "."] }).outputSync();
  return { mediaType, content: mediaType.endsWith("gzip") ? new Uint8Array(gzipSync(stdout)) : stdout };
}

/** Pushes an image to a registry of `startOciRegistry`, or moves its tag. Gives its URL and its digest. */
export function pushImage({ routes, url }, name, tag, ...layers) {
  const store = (area, { mediaType, content }) => {
    const digest = `sha256:${sha256(content)}`;
    const headers = { "content-type": mediaType, "docker-content-digest": digest };
    routes[`/v2/${name}/${area}/${digest}`] = () => new Response(content, { headers });
    return { mediaType, digest, size: content.length };
  };
  const json = (mediaType, value) => ({ mediaType, content: new TextEncoder().encode(JSON.stringify(value)) });
  const config = store("blobs", json("application/vnd.oci.empty.v1+json", {}));
  const manifest = { schemaVersion: 2, mediaType: MANIFEST, config, layers: layers.map((it) => store("blobs", it)) };
  const { digest } = store("manifests", json(MANIFEST, manifest));

  const prefix = `/v2/${name}/manifests/`;
  routes[prefix + tag] = routes[prefix + digest];
  const tags = Object.keys(routes).filter((path) => path.startsWith(prefix) && !path.includes(":"))
    .map((path) => path.slice(prefix.length));
  routes[`/v2/${name}/tags/list`] = () => Response.json({ name, tags });
  return { repoURL: `oci://${new URL(url).host}/${name}`, digest };
}
