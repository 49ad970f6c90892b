import type { Buffer } from "node:buffer";
import { connect, createServer, type Socket } from "node:net";

/** One request from the repo-server to a plugin. */
export interface PluginRun {
  application: string;
  /** All that the repo-server sent: the compressed files, the variables and gRPC's framing. */
  bytes: number;
}

/**
 * Relays a plugin's socket and records each request in `runs`, so that the plugin itself runs exactly as configured.
 * The repo-server opens a connection per request, and starts it with the Application's variables.
 */
export function startMeter(socket: string, pluginSocket: string, runs: PluginRun[]): AsyncDisposable {
  const open = new Set<Socket>();
  const server = createServer((client) => {
    const plugin = connect(pluginSocket);
    for (const [from, to] of [[client, plugin], [plugin, client]]) {
      open.add(from);
      from.on("error", () => to.destroy()).on("close", () => open.delete(from)).pipe(to);
    }
    const run = { application: "", bytes: 0 };
    let head = "";
    client.on("data", (chunk: Buffer) => {
      run.bytes += chunk.length;
      if (run.application) return;
      head += chunk.toString("latin1");
      run.application = applicationName(head);
      if (run.application) runs.push(run);
    });
  }).listen(socket);

  return {
    [Symbol.asyncDispose]() {
      for (const connection of open) connection.destroy();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

/** In protobuf, the variable's name is followed by the tag of field 2, a length as a varint, and the value. */
function applicationName(message: string): string {
  const marker = "ARGOCD_APP_NAME\x12";
  if (!message.includes(marker)) return "";
  const rest = message.slice(message.indexOf(marker) + marker.length);
  const first = rest.charCodeAt(0);
  const [start, length] = first < 128 ? [1, first] : [2, first - 128 + rest.charCodeAt(1) * 128];
  return rest.length >= start + length ? rest.slice(start, start + length) : "";
}
