import { Buffer } from "node:buffer";
import { type Server, type ServerOptions, startServer } from "./server.ts";

export interface GitServer extends Server {
  /** The URL to clone. */
  repoUrl: string;
}

/** Serves a repository, bare or not, read-only over Git's smart HTTP protocol. New commits show at once. */
export async function startGitServer(dir: string, options: ServerOptions = {}): Promise<GitServer> {
  const server = await startServer((request) => httpBackend(dir, request), options);
  return { ...server, repoUrl: `${server.url}/repo.git` };
}

async function httpBackend(dir: string, request: Request): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  const path = pathname.match(/^\/repo(?:\.git)?(\/.*)/)?.[1];
  if (!path) return new Response("Not found", { status: 404 });

  const body = await request.blob();
  const child = new Deno.Command("git", {
    args: ["http-backend"],
    env: {
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers.get("git-protocol") ?? "",
      // The large hosts allow both, and a client that fetches little depends on them.
      GIT_CONFIG_PARAMETERS: "'uploadpack.allowFilter=true' 'uploadpack.allowAnySHA1InWant=true'",
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers.get("content-type") ?? "",
      HTTP_CONTENT_ENCODING: request.headers.get("content-encoding") ?? "",
    },
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  // Git does not read the body of a request that it refuses.
  const [{ stdout }] = await Promise.all([child.output(), body.stream().pipeTo(child.stdin).catch(() => {})]);
  return cgiResponse(stdout);
}

function cgiResponse(output: Uint8Array<ArrayBuffer>): Response {
  const end = Buffer.from(output).indexOf("\r\n\r\n");
  const lines = new TextDecoder().decode(output.subarray(0, end)).split("\r\n");
  const headers = new Headers(lines.map((line) => line.split(/: (.*)/, 2)));
  return new Response(output.subarray(end + 4), { status: parseInt(headers.get("status") ?? "200"), headers });
}
