import { Buffer } from "node:buffer";
import { type Server, type ServerOptions, startServer } from "./server.ts";

export interface GitServer extends Server {
  /** The URL to clone. */
  repoUrl: string;
  /** How many packs it has sent, and how many bytes in all. */
  fetches(): number;
  bytesSent(): number;
}

export interface GitServerOptions extends ServerOptions {
  /** Speaks only protocol v0, and hands out only the tips of branches and tags, as an old Git does. */
  old?: boolean;
}

/** Serves a repository, bare or not, read-only over Git's smart HTTP protocol. New commits show at once. */
export async function startGitServer(dir: string, options: GitServerOptions = {}): Promise<GitServer> {
  let [fetches, bytesSent] = [0, 0];
  const server = await startServer(async (request) => {
    const output = await httpBackend(dir, request, options.old ?? false);
    if (!output) return new Response("Not found", { status: 404 });
    bytesSent += output.length;
    if (Buffer.from(output).includes("PACK")) fetches++;
    return cgiResponse(output);
  }, options);
  return { ...server, repoUrl: `${server.url}/repo.git`, fetches: () => fetches, bytesSent: () => bytesSent };
}

async function httpBackend(dir: string, request: Request, old: boolean): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const { pathname, search } = new URL(request.url);
  const path = pathname.match(/^\/repo(?:\.git)?(\/.*)/)?.[1];
  if (!path) return undefined;

  const body = await request.blob();
  const child = new Deno.Command("git", {
    args: ["http-backend"],
    env: {
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: old ? "" : request.headers.get("git-protocol") ?? "",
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
  return stdout;
}

function cgiResponse(output: Uint8Array<ArrayBuffer>): Response {
  const end = Buffer.from(output).indexOf("\r\n\r\n");
  const lines = new TextDecoder().decode(output.subarray(0, end)).split("\r\n");
  const headers = new Headers(lines.map((line) => line.split(/: (.*)/, 2)));
  return new Response(output.subarray(end + 4), { status: parseInt(headers.get("status") ?? "200"), headers });
}
