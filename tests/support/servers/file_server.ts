import { type Handler, type Server, type ServerOptions, startServer } from "./server.ts";

export { hang } from "./server.ts";

/** What each path, such as `/crds.yaml`, answers with. */
export type Routes = Record<string, string | Uint8Array<ArrayBuffer> | Handler>;

export interface FileServer extends Server {
  /** May be changed while the server runs. */
  routes: Routes;
}

export async function startFileServer(routes: Routes = {}, options: ServerOptions = {}): Promise<FileServer> {
  const server = await startServer((request) => {
    const route = routes[decodeURIComponent(new URL(request.url).pathname)];
    if (route === undefined) return new Response("Not found", { status: 404 });
    return typeof route === "function" ? route(request) : new Response(route);
  }, options);
  return { ...server, routes };
}

export function redirect(location: string, status = 302): Handler {
  return () => new Response(null, { status, headers: { location } });
}

/** Streams that many bytes, which may be `Infinity`, without announcing a length. */
export function hugeBody(bytes: number): Handler {
  const chunk = new Uint8Array(64 * 1024).fill("#".charCodeAt(0));
  return () => {
    let left = bytes;
    return new Response(
      new ReadableStream({
        pull(controller) {
          controller.enqueue(chunk.slice(0, left));
          left -= chunk.length;
          if (left <= 0) controller.close();
        },
      }),
    );
  };
}

/** Sends the start of a body and never the rest. */
export function stalledBody(start: string): Handler {
  return () => new Response(new ReadableStream({ start: (body) => body.enqueue(new TextEncoder().encode(start)) }));
}
