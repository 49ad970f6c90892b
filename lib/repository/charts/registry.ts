// The questions to an OCI registry that helm has no command for.

import { textAt } from "../../base/data.ts";
import { MiB } from "../../base/limits.ts";
import { decodeOutput } from "../../base/text.ts";
import { parseYaml } from "../../manifest/parse_yaml.ts";
import type { Access } from "../access.ts";
import { failToFetch, type Target } from "../fetch_failure.ts";
import { basicAuthorization, type HttpRequest, type HttpResponse, requireSuccess, send } from "../http.ts";
import { registryLogin } from "./logins.ts";

export const MANIFEST_TYPES = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json";

/** `url` is such as oci://registry.example.com/charts/queue, and `path` such as manifests/1.0.0. */
export interface RegistryRequest extends Target, Pick<HttpRequest, "method" | "seconds" | "maxBytes"> {
  path: string;
  accept: string;
}

/** Which digest a tag stands for now. */
export async function digestOfTag(target: Target, tag: string, seconds: number, access: Access): Promise<string> {
  // A tag cannot hold "+", so helm writes "_" for it.
  const path = `manifests/${encodeURIComponent(tag.replaceAll("+", "_"))}`;
  const request = { ...target, path, accept: MANIFEST_TYPES, seconds, maxBytes: MiB };
  const response = await askRegistry({ ...request, method: "HEAD" }, access);
  const digest = requireSuccess(response, target).headers.get("docker-content-digest") ?? "";
  return /^sha256:[\da-f]{64}$/.test(digest)
    ? digest
    : failToFetch(target, "other", "the registry names no digest for the tag");
}

/** Logs in if the registry asks for that. */
export async function askRegistry(target: RegistryRequest, access: Access): Promise<HttpResponse> {
  const { action, method, path, accept, seconds, maxBytes } = target;
  const { host, pathname } = new URL(target.url);
  const apiHost = host === "docker.io" ? "registry-1.docker.io" : host;
  const request = { action, url: `https://${apiHost}/v2${pathname}/${path}`, seconds, maxBytes };
  const ask = (authorization?: string): Promise<HttpResponse> =>
    send({ ...request, method, headers: { accept, ...authorization && { authorization } } }, access);

  /** A registry wants either the password itself, or a token from the service that it names. */
  async function authorize(challenge: string): Promise<string | undefined> {
    const authorization = storedAuthorization(target.url, access);
    const service = tokenUrl(challenge);
    if (service === undefined) return authorization;
    const response = await send(
      { ...request, url: service, headers: { ...authorization && { authorization } } },
      access,
    );
    if (response.status === 404) failToFetch(target, "no-repository", "its token service answers with status 404");
    const { value } = parseYaml(decodeOutput(requireSuccess(response, target).body));
    return `Bearer ${textAt(value, ["token"]) ?? textAt(value, ["access_token"])}`;
  }

  const response = await ask();
  return response.status === 401 ? ask(await authorize(response.headers.get("www-authenticate") ?? "")) : response;
}

function storedAuthorization(url: string, { env }: Access): string | undefined {
  const login = registryLogin(url, env);
  const encoded = textAt(login, ["auth"]);
  if (encoded) return `Basic ${encoded}`;
  const username = textAt(login, ["username"]);
  return username && basicAuthorization(username, textAt(login, ["password"]) ?? "");
}

/** From a challenge such as `Bearer realm="https://auth.example.com/token",service="registry",scope="repository:a:pull"`. */
function tokenUrl(challenge: string): string | undefined {
  if (!/^Bearer /i.test(challenge)) return undefined;
  const pairs = Array.from(challenge.matchAll(/(\w+)="([^"]*)"/g), ([, name, value]) => [name, value]);
  const parameters: Record<string, string | undefined> = Object.fromEntries(pairs);
  const url = URL.parse(parameters.realm ?? "");
  if (url?.protocol !== "https:") return undefined;
  for (const name of ["service", "scope"]) if (parameters[name]) url.searchParams.set(name, parameters[name]);
  return url.href;
}
