import { type ChartPackage, packageChart, sha256 } from "./chart_package.ts";
import { type FileServer, startFileServer } from "./file_server.ts";
import { basicGate, type Gate, type ServerOptions } from "./server.ts";

export interface OciRegistry extends FileServer {
  /** Such as `oci://127.0.0.1:40123/charts`; a chart is at `${repository}/${name}`. */
  repository: string;
  /** Adds a chart, or replaces the same version of it. `digest` is its manifest's. */
  publish(folder: string, version?: string): Promise<ChartPackage & { digest: string }>;
}

export interface RegistryOptions extends ServerOptions {
  /** Demands a token from its own token service, as public registries do. `auth` is then that service's. */
  tokens?: boolean;
}

/** The part of the OCI distribution API that pulling a chart uses. */
export async function startOciRegistry(folders: string[] = [], options: RegistryOptions = {}): Promise<OciRegistry> {
  const charts = await Promise.all(folders.map((folder) => packageChart(folder)));
  const gate = options.tokens ? tokenGate(options.auth) : undefined;
  const server = await startFileServer({ "/v2/": "{}" }, { ...options, gate });
  const tags: Record<string, Set<string>> = {};

  const add = (chart: ChartPackage) => {
    const name = `charts/${chart.metadata.name}`;
    const store = (area: string, mediaType: string, content: Uint8Array<ArrayBuffer>) => {
      const digest = `sha256:${sha256(content)}`;
      const headers = { "content-type": mediaType, "docker-content-digest": digest };
      server.routes[`/v2/${name}/${area}/${digest}`] = () => new Response(content, { headers });
      return { mediaType, digest, size: content.length };
    };
    const mediaType = "application/vnd.oci.image.manifest.v1+json";
    const config = store("blobs", "application/vnd.cncf.helm.config.v1+json", json(chart.metadata));
    const layer = store("blobs", "application/vnd.cncf.helm.chart.content.v1.tar+gzip", chart.archive);
    const { digest } = store("manifests", mediaType, json({ schemaVersion: 2, mediaType, config, layers: [layer] }));

    // A tag cannot hold "+", so Helm writes "_" for it.
    const tag = chart.metadata.version.replace("+", "_");
    (tags[name] ??= new Set()).add(tag);
    server.routes[`/v2/${name}/manifests/${tag}`] = server.routes[`/v2/${name}/manifests/${digest}`];
    server.routes[`/v2/${name}/tags/list`] = () => Response.json({ name, tags: [...tags[name]] });
    return { ...chart, digest };
  };
  charts.forEach(add);
  return {
    ...server,
    repository: `oci://${new URL(server.url).host}/charts`,
    publish: async (folder, version) => add(await packageChart(folder, version)),
  };
}

function tokenGate(auth: ServerOptions["auth"]): Gate {
  const token = crypto.randomUUID();
  return (request) => {
    const { origin, pathname } = new URL(request.url);
    if (pathname === "/token") return basicGate(auth)(request) ?? Response.json({ token });
    if (request.headers.get("authorization") === `Bearer ${token}`) return undefined;
    const challenge = `Bearer realm="${origin}/token",service="test",scope="repository:charts:pull"`;
    return new Response(null, { status: 401, headers: { "www-authenticate": challenge } });
  };
}

function json(value: unknown): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(JSON.stringify(value));
}
