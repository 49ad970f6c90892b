import { loopbackCertificate } from "./certificate.ts";

export type Handler = (request: Request) => Response | Promise<Response>;

export interface LoggedRequest {
  method: string;
  /** With the query string. */
  path: string;
  authorization: string | null;
}

export interface ServerOptions {
  /** True unless set. */
  tls?: boolean;
  /** Demands basic authentication. */
  auth?: { username: string; password: string };
  /** Decides who gets in, in place of basic authentication. */
  gate?: Gate;
}

/** Gives the response that turns a request away, or undefined to let it in. */
export type Gate = (request: Request) => Response | undefined;

export const basicGate = (auth: ServerOptions["auth"]): Gate => (request) => {
  if (!auth || request.headers.get("authorization") === `Basic ${btoa(`${auth.username}:${auth.password}`)}`) return;
  return new Response("Unauthorized", { status: 401, headers: { "www-authenticate": 'Basic realm="test"' } });
};

export interface Server extends AsyncDisposable {
  /** Such as `https://127.0.0.1:40123`. */
  url: string;
  caFile: string;
  /** Variables that make Deno, Bun, Git and Go programs trust the server. */
  env: Record<string, string>;
  requests: LoggedRequest[];
  /** Accepts requests and answers none, until `up`. */
  hang(): void;
  /** Answers with `status` while `holds` does, and then as before. */
  failWhile(status: number, holds: (request: Request) => boolean): void;
  /** Closes the port, until `up`. */
  down(): Promise<void>;
  up(): void;
}

/** A handler that never answers. */
export const hang: Handler = () => new Promise(() => {});

/** Serves a handler on a free loopback port. */
export async function startServer(
  handler: Handler,
  { tls = true, auth, gate = basicGate(auth) }: ServerOptions = {},
): Promise<Server> {
  const { caFile, cert, key } = await loopbackCertificate();
  const requests: LoggedRequest[] = [];
  let current = handler;

  const answer: Handler = (request) => {
    const { pathname, search } = new URL(request.url);
    const authorization = request.headers.get("authorization");
    requests.push({ method: request.method, path: pathname + search, authorization });
    return gate(request) ?? current(request);
  };

  const listen = (port: number) => {
    const abort = new AbortController();
    // A server cannot finish while a handler is pending, so stopping answers for those that hang.
    const stopped = Promise.withResolvers<void>();
    const server = Deno.serve(
      { hostname: "127.0.0.1", port, signal: abort.signal, onListen() {}, ...(tls ? { cert, key } : {}) },
      (request) => Promise.race([answer(request), stopped.promise.then(() => new Response(null, { status: 503 }))]),
    );
    const stop = () => {
      abort.abort();
      stopped.resolve();
      return server.finished;
    };
    return { port: server.addr.port, stop };
  };

  let listener: ReturnType<typeof listen> | undefined = listen(0);
  const { port } = listener;
  const down = async () => {
    await listener?.stop();
    listener = undefined;
  };
  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${port}`,
    caFile,
    env: { SSL_CERT_FILE: caFile, NODE_EXTRA_CA_CERTS: caFile, DENO_CERT: caFile, GIT_SSL_CAINFO: caFile },
    requests,
    hang: () => void (current = hang),
    failWhile(status, holds) {
      current = (request) => holds(request) ? new Response("Try later", { status }) : handler(request);
    },
    down,
    up() {
      current = handler;
      listener ??= listen(port);
    },
    [Symbol.asyncDispose]: down,
  };
}
