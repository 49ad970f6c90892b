import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { runTool, toolPath } from "../../support/tools.ts";
import { createProcesses, freePorts, type Processes } from "./processes.ts";

// deno-lint-ignore no-explicit-any -- tests reach into objects of every kind
export type KubeObject = Record<string, any>;

/** A real API server. No controller runs: no pod starts, and a deleted Namespace stays Terminating. */
export interface Cluster extends AsyncDisposable, Pick<Processes, "waitFor" | "logs"> {
  url: string;
  /** Its one context is called `e2e`. */
  kubeconfig: string;
  /** PATH and KUBECONFIG, for a program that is to use this cluster. */
  env: Record<string, string>;
  processes: Processes;
  /** Returns stdout; a failure throws. */
  kubectl(args: string[], stdin?: string): Promise<string>;
  /** Applies YAML text or objects server-side, refusing unknown fields. */
  apply(manifests: string | KubeObject[]): Promise<void>;
  get(kind: string, name: string, namespace?: string): Promise<KubeObject | undefined>;
  /** Without a namespace, lists all of them. */
  list(kind: string, namespace?: string): Promise<KubeObject[]>;
  /** Reads an API path without starting a process, so polling hardly disturbs a measurement. */
  api(path: string): Promise<KubeObject>;
  /** Asks the server to create an object at an API path, as a dry run. Returns the object, or the Status of a refusal. */
  dryRun(path: string, object: KubeObject): Promise<KubeObject>;
  /** Writes another kubeconfig, whose context has this default namespace. */
  kubeconfigFor(namespace: string): string;
  /** Runs the body, and prints the tail of every log if it fails. */
  withLogs<T>(body: () => Promise<T>): Promise<T>;
}

export async function startCluster(): Promise<Cluster> {
  await using stack = new AsyncDisposableStack();
  const processes = stack.use(createProcesses());
  const { dir, waitFor, logs } = processes;
  const token = crypto.randomUUID();
  const url = startControlPlane(processes, token);
  const caFile = join(dir, "certs", "apiserver.crt");

  const kubeconfigFor = (namespace: string) => {
    const path = join(dir, `kubeconfig-${namespace}`);
    const config = {
      "apiVersion": "v1",
      "kind": "Config",
      "clusters": [{ name: "e2e", cluster: { "server": url, "certificate-authority": caFile } }],
      "users": [{ name: "admin", user: { token } }],
      "contexts": [{ name: "e2e", context: { cluster: "e2e", user: "admin", namespace } }],
      "current-context": "e2e",
    };
    Deno.writeTextFileSync(path, JSON.stringify(config), { mode: 0o600 });
    return path;
  };
  const kubeconfig = kubeconfigFor("default");
  const env = { PATH: toolPath, KUBECONFIG: kubeconfig, KUBECACHEDIR: join(dir, "kube-cache") };
  const kubectl = (args: string[], stdin?: string) => runTool("kubectl", args, { env, stdin });

  await waitFor("the API server", () => kubectl(["get", "--raw", "/readyz"]), { intervalMs: 300 });
  await waitFor("the default namespace", () => kubectl(["get", "namespace", "default"]));
  const client = Deno.createHttpClient({ caCerts: [await Deno.readTextFile(caFile)] });
  stack.defer(() => client.close());
  const headers = { "authorization": `Bearer ${token}`, "content-type": "application/json" };

  const owned = stack.move();
  return {
    url,
    kubeconfig,
    env,
    processes,
    waitFor,
    logs,
    kubectl,
    kubeconfigFor,
    async apply(manifests) {
      const text = typeof manifests === "string" ? manifests : manifests.map((item) => JSON.stringify(item)).join("\n");
      await kubectl(["apply", "--server-side", "--force-conflicts", "--validate=strict", "-f", "-"], text);
    },
    async get(kind, name, namespace = "default") {
      const flags = ["--ignore-not-found", "--show-managed-fields", "-o", "json"];
      const text = await kubectl(["get", kind, name, "-n", namespace, ...flags]);
      return text ? JSON.parse(text) : undefined;
    },
    async list(kind, namespace) {
      return JSON.parse(await kubectl(["get", kind, ...(namespace ? ["-n", namespace] : ["-A"]), "-o", "json"])).items;
    },
    async api(path) {
      const response = await fetch(url + path, { client, headers });
      if (!response.ok) throw new Error(`GET ${path} gave ${response.status}: ${await response.text()}`);
      return response.json();
    },
    async dryRun(path, object) {
      const request = { client, headers, method: "POST", body: JSON.stringify(object) };
      return (await fetch(`${url}${path}?dryRun=All`, request)).json();
    },
    withLogs: (body) =>
      body().catch((error) => {
        console.error(processes.logTails());
        throw error;
      }),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

function startControlPlane({ dir, start }: Processes, token: string): string {
  const [etcdPort, peerPort, apiPort] = freePorts(3);
  const etcd = `http://127.0.0.1:${etcdPort}`;
  const peer = `http://127.0.0.1:${peerPort}`;
  start("etcd", "etcd", [
    "--data-dir=etcd",
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    "--unsafe-no-fsync",
  ], Deno.build.arch === "aarch64" ? { ETCD_UNSUPPORTED_ARCH: "arm64" } : {});

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  Deno.writeTextFileSync(join(dir, "accounts.key"), privateKey.export({ type: "pkcs1", format: "pem" }) as string);
  Deno.writeTextFileSync(join(dir, "tokens.csv"), `${token},admin,admin,system:masters\n`);
  start("kube-apiserver", "kube-apiserver", [
    `--etcd-servers=${etcd}`,
    "--cert-dir=certs",
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    `--secure-port=${apiPort}`,
    "--endpoint-reconciler-type=none",
    "--authorization-mode=RBAC",
    "--allow-privileged",
    "--token-auth-file=tokens.csv",
    "--service-account-key-file=accounts.key",
    "--service-account-signing-key-file=accounts.key",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-cluster-ip-range=10.96.0.0/16",
    // These wait for controllers that do not run here: one would refuse every Pod, the other keep every claim.
    "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
    // With no collector running, whatever is deleted in the foreground, as Argo CD prunes, would stay for ever.
    "--enable-garbage-collector=false",
  ]);
  return `https://127.0.0.1:${apiPort}`;
}
