import { join } from "node:path";
import yaml from "js-yaml";
import { runTool, toolPath } from "../../support/tools.ts";
import { type Applications, applications } from "./applications.ts";
import { argoCdSettings, installArgoCdCrds } from "./argocd_objects.ts";
import type { Cluster, KubeObject } from "./cluster.ts";
import { type PluginRun, startMeter } from "./meter.ts";
import { accepts, freePorts } from "./processes.ts";

export interface Plugin {
  /** The text of plugin.yaml. */
  config: string;
  /** The sidecar's PATH; `toolPath` unless set. */
  path?: string;
}

export interface RepoServerOptions {
  /** Sends a plugin only the subtree that the manifest-generate-paths annotation covers. Off, as in Argo CD. */
  narrowing?: boolean;
  /** Patterns that are not sent to plugins, such as `.git`. None, as in Argo CD. */
  exclude?: string[];
  /** Its GIT_CONFIG_PARAMETERS; those in deploy/ unless set. */
  gitConfig?: string;
}

export interface ArgoCdOptions extends RepoServerOptions {
  /** The pinned program to run: Argo CD 3.4 unless set. */
  program?: "argocd" | "argocd3.3";
  plugins?: (string | Plugin)[];
  sidecarEnv?: Record<string, string>;
  /** Counts runs and bytes unless false. The relay that counts takes time, so turn it off to measure speed. */
  meter?: boolean;
  /** Runs the ApplicationSet controller, with these flags, in place of the one that syncs Applications. */
  applicationSetController?: string[];
  /** More variables for the controller, as argocd-cmd-params-cm sets them. */
  controllerEnv?: Record<string, string>;
}

export interface ArgoCd extends Applications, AsyncDisposable {
  /** Options that are not given stay. Cached manifests stay too, until a hard refresh. */
  restartRepoServer(options?: RepoServerOptions): Promise<void>;
  /** Makes the repo-server ask again what each branch points at, as it does every three minutes. */
  forgetRevisions(): Promise<void>;
  /** Leaves a plugin's sidecar as in a new pod: with nothing in its cache. */
  emptyPluginCache(plugin: string): void;
  /** Adds a file to argocd-tls-certs-cm or argocd-ssh-known-hosts-cm, as the pods see them. */
  trust(volume: "tls" | "ssh", name: string, text: string): void;
  /** What the repo-server renders for an Application, with a Secret's values masked. It starts the API server. */
  manifests(application: string): Promise<KubeObject[]>;
  /** Variables that lead the `argocd` program to the API server, which this starts. */
  clientEnv(): Promise<Record<string, string>>;
  /** Of `repo-server`, `controller`, `redis`, or a plugin by the name that Applications use. */
  logs(component: string): string;
  /** Every request to a plugin so far, or since `resetRuns`. */
  runs(application?: string): PluginRun[];
  runCounts(): Record<string, number>;
  resetRuns(): void;
}

export function deployedGitConfig(): string {
  const values = yaml.load(Deno.readTextFileSync(join(import.meta.dirname!, "../../../deploy/helm/values.yaml")));
  return (values as KubeObject).repoServer.env.find(({ name }: KubeObject) => name === "GIT_CONFIG_PARAMETERS").value;
}

/** Starts Argo CD in the `argocd` namespace of a cluster that has had none before. */
export async function startArgoCd(cluster: Cluster, options: ArgoCdOptions = {}): Promise<ArgoCd> {
  if (Deno.networkInterfaces().some(({ name }) => name !== "lo")) {
    throw new Error("Argo CD's controller listens on every address. Run this through `deno task test:e2e`.");
  }
  await using stack = new AsyncDisposableStack();
  const { processes, waitFor } = cluster;
  const folder = (...names: string[]) => {
    const path = join(processes.dir, ...names);
    Deno.mkdirSync(path, { recursive: true });
    return path;
  };
  const shared = {
    ARGOCD_PLUGINSOCKFILEPATH: folder("plugins"),
    ARGOCD_ASK_PASS_SOCK: join(processes.dir, "askpass.sock"),
    ARGOCD_TLS_DATA_PATH: folder("tls"),
    ARGOCD_SSH_DATA_PATH: folder("ssh"),
    ARGOCD_GPG_ENABLED: "false",
  };
  const started = new Set(["redis"]);
  stack.defer(async () => void await Promise.all([...started].map(processes.stop)));
  const start = (name: string, role: string, args: string[], env: Record<string, string> = {}) => {
    const own = { ARGOCD_BINARY_NAME: `argocd-${role}`, HOME: folder(name, "home"), TMPDIR: folder(name, "tmp") };
    processes.start(name, options.program ?? "argocd", ["--logformat=text", ...args], { ...shared, ...own, ...env });
    started.add(name);
  };

  const [redisPort, repoPort, metricsPort] = freePorts(3);
  const redis = `--redis=127.0.0.1:${redisPort}`;
  processes.start("redis", "redis-server", ["--bind", "127.0.0.1", "--port", `${redisPort}`, "--save", ""]);

  const runs: PluginRun[] = [];
  const { meter = true } = options;
  const sockets = (options.plugins ?? []).map((plugin) => {
    const { config, path = toolPath }: Plugin = typeof plugin === "string" ? { config: plugin } : plugin;
    const { metadata, spec } = yaml.load(config) as KubeObject;
    const name = spec.version ? `${metadata.name}-${spec.version}` : metadata.name;
    const socketDir = meter ? folder(name) : shared.ARGOCD_PLUGINSOCKFILEPATH;
    const socket = join(socketDir, `${name}.sock`);
    Deno.writeTextFileSync(join(folder(name), "plugin.yaml"), config);
    const env = { PATH: path, ARGOCD_PLUGINSOCKFILEPATH: socketDir, ...options.sidecarEnv };
    start(name, "cmp-server", [`--config-dir-path=${folder(name)}`], env);
    if (meter) stack.use(startMeter(join(shared.ARGOCD_PLUGINSOCKFILEPATH, `${name}.sock`), socket, runs));
    return socket;
  });

  let repoServer: RepoServerOptions = options;
  const restartRepoServer = async (changes: RepoServerOptions = {}) => {
    repoServer = { ...repoServer, ...changes };
    await processes.stop("repo-server");
    start("repo-server", "repo-server", [
      ...["--address=127.0.0.1", `--port=${repoPort}`, "--metrics-address=127.0.0.1", "--metrics-port=0"],
      ...["--disable-tls", redis, `--plugin-use-manifest-generate-paths=${repoServer.narrowing ?? false}`],
      ...(repoServer.exclude ?? []).map((pattern) => `--plugin-tar-exclude=${pattern}`),
    ], { GIT_CONFIG_PARAMETERS: repoServer.gitConfig ?? deployedGitConfig() });
    await waitFor("the repo-server", () => accepts(repoPort));
  };

  await installArgoCdCrds(cluster);
  await cluster.apply(argoCdSettings());
  await waitFor("Redis and the plugins", () => Promise.all([redisPort, ...sockets].map(accepts)));
  await restartRepoServer();
  const [role, ...flags] = options.applicationSetController
    ? [
      "applicationset-controller",
      ...[`--argocd-repo-server=127.0.0.1:${repoPort}`, `--metrics-addr=127.0.0.1:${metricsPort}`],
      ...["--probe-addr=127.0.0.1:0", "--webhook-addr=127.0.0.1:0", ...options.applicationSetController],
      // Argo CD's `slugify` keeps its length limit in a global variable, so sets that are expanded at once can get
      // each other's limit.
      "--concurrent-reconciliations=1",
    ]
    : ["application-controller", redis, `--repo-server=127.0.0.1:${repoPort}`, `--metrics-port=${metricsPort}`];
  start(
    "controller",
    role,
    [...flags, "--repo-server-plaintext"],
    { ...options.controllerEnv, ARGOCD_FAKE_IN_CLUSTER: "true", KUBECONFIG: cluster.kubeconfigFor("argocd") },
  );
  await waitFor("the controller", () => accepts(metricsPort));

  let apiServer: Promise<number> | undefined;
  const startApiServer = async () => {
    const [port, metrics] = freePorts(2);
    start("api-server", "server", [
      ...["--address=127.0.0.1", `--port=${port}`, "--metrics-address=127.0.0.1", `--metrics-port=${metrics}`],
      ...["--insecure", "--disable-auth", redis, `--repo-server=127.0.0.1:${repoPort}`, "--repo-server-plaintext"],
    ], { ARGOCD_FAKE_IN_CLUSTER: "true", KUBECONFIG: cluster.kubeconfigFor("argocd") });
    await waitFor("the API server", async () => (await fetch(`http://127.0.0.1:${port}/api/version`)).json());
    return port;
  };

  const recorded = () => {
    if (!meter) throw new Error("Plugin runs are not counted with `meter: false`");
    return runs;
  };
  const owned = stack.move();
  return {
    ...applications(cluster),
    restartRepoServer,
    async forgetRevisions() {
      const script = "for _, key in ipairs(redis.call('keys', 'git-refs|*')) do redis.call('del', key) end";
      await runTool("redis-cli", ["-p", `${redisPort}`, "eval", script, "0"]);
    },
    emptyPluginCache: (plugin) => Deno.removeSync(folder(plugin, "home", ".cache"), { recursive: true }),
    trust: (volume, name, text) => Deno.writeTextFileSync(join(folder(volume), name), text),
    async manifests(application) {
      const port = await (apiServer ??= startApiServer());
      const response = await fetch(`http://127.0.0.1:${port}/api/v1/applications/${application}/manifests`);
      const { manifests = [], message } = await response.json();
      if (!response.ok) throw new Error(`Argo CD cannot render ${application}: ${message}`);
      return manifests.map((text: string) => JSON.parse(text));
    },
    async clientEnv() {
      const port = await (apiServer ??= startApiServer());
      return { ARGOCD_SERVER: `127.0.0.1:${port}`, ARGOCD_OPTS: "--plaintext", HOME: folder("client") };
    },
    logs: processes.logs,
    runs: (application) => recorded().filter((run) => !application || run.application === application),
    runCounts: () =>
      Object.fromEntries([...Map.groupBy(recorded(), (run) => run.application)].map(([app, all]) => [app, all.length])),
    resetRuns: () => void runs.splice(0),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
