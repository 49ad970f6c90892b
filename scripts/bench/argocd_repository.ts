import { dirname, join } from "node:path";
import { runTool } from "../../tests/support/tools.ts";

/** The same Applications, once for each way of deploying them. Each lives in the top-level folder of its name. */
const FLEETS = ["plain", "envsubst", "nyl", "nyl-shared", "helm", "nyl-chart"] as const;
export type Fleet = typeof FLEETS[number];

export interface Repository {
  dir: string;
  url: string;
  files: number;
}

const FILES_PER_OTHER_FOLDER = 6;
const GENERATED: Fleet[] = ["nyl", "nyl-shared", "nyl-chart"];

/** Commits a repository with a root nyl.toml and `apps` Applications in each fleet, padded to `size` files. */
export async function createRepository(dir: string, apps: number, size: number): Promise<Repository> {
  const url = `file://${dir}`;
  const files = new Map([
    ["nyl.toml", '[profile.default.values]\ndomain = "example.com"\n'],
    ["shared/account.yaml", "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: shared\n"],
    ["charts/service/Chart.yaml", "apiVersion: v2\nname: service\nversion: 1.0.0\n"],
    ["charts/service/templates/service.yaml", service("{{ .Values.name }}")],
    ["charts/service/templates/deployment.yaml", deployment("{{ .Values.name }}", "{{ .Values.domain }}")],
    ...GENERATED.map((fleet): [string, string] => [`bootstrap/${fleet}.yaml`, generator(url, fleet)]),
  ]);
  for (const fleet of FLEETS) {
    for (let index = 0; index < apps; index++) {
      const name = `app-${index}`;
      for (const [file, text] of Object.entries(filesOf(fleet, name))) files.set(`${fleet}/${name}/${file}`, text);
    }
  }
  for (let index = 0; files.size < size; index++) {
    const path = `other/service-${Math.floor(index / FILES_PER_OTHER_FOLDER)}/part-${index}.yaml`;
    files.set(path, deployment(`part-${index}`, "example.com"));
  }
  for (const [path, text] of files) {
    Deno.mkdirSync(dirname(join(dir, path)), { recursive: true });
    Deno.writeTextFileSync(join(dir, path), text);
  }
  await git(dir, "init");
  await git(dir, "add", ".");
  await git(dir, "commit", "--message=Fleet");
  // As on a server, and so that the first fetch does not have to compress every file.
  await git(dir, "gc", "--quiet");
  return { dir, url, files: files.size };
}

/** Commits edits to nyl.toml, the chart and a release, so that no cache of Argo CD or nyl has the next render. */
export async function addCommit({ dir }: Repository): Promise<void> {
  for (const file of ["nyl.toml", "charts/service/Chart.yaml", "nyl/app-0/release.yaml"]) {
    Deno.writeTextFileSync(join(dir, file), "# Edited\n", { append: true });
  }
  await git(dir, "commit", "--all", "--message=Edit");
}

function git(cwd: string, ...args: string[]): Promise<string> {
  const settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];
  return runTool("git", [...settings, ...args], { cwd, env: { GIT_CONFIG_GLOBAL: "/dev/null" } });
}

/** The folder of one Application. Each gives the same Service and Deployment. */
function filesOf(fleet: Fleet, name: string): Record<string, string> {
  if (fleet === "helm") return { "values.yaml": `name: ${name}\ndomain: example.com\n` };
  if (fleet === "nyl-chart") return { "release.yaml": release(name, []) + helmChart(name) };
  if (fleet === "plain" || fleet === "envsubst") {
    const domain = fleet === "plain" ? "example.com" : "${ARGOCD_ENV_DOMAIN}";
    return { "release.yaml": service(name), "workload.yaml": deployment(name, domain) };
  }
  const include = ["workload.yaml", ...fleet === "nyl-shared" ? ["/shared/account.yaml"] : []];
  return {
    "release.yaml": release(name, include) + service(name),
    "workload.yaml": deployment(name, "{{ values.domain }}"),
  };
}

function generator(url: string, fleet: Fleet): string {
  return `apiVersion: argocd.nyl.niklasrosenstein.github.com/v1
kind: ApplicationGenerator
spec:
  destination: { server: "https://kubernetes.default.svc", namespace: argocd }
  source: { repoURL: ${JSON.stringify(url)}, paths: ["${fleet}/*"] }
  manifestGeneratePaths: inline
`;
}

function release(name: string, include: string[]): string {
  return `apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata: { name: ${name}, namespace: ${name} }
spec:
  include: [${include.join(", ")}]
---
`;
}

function helmChart(name: string): string {
  return `apiVersion: nyl.niklasrosenstein.github.com/v1
kind: HelmChart
metadata: { name: ${name} }
spec:
  chart: { name: /charts/service }
  values:
    name: ${name}
    domain: {{ values.domain }}
`;
}

function service(name: string): string {
  return `apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector: { app: ${name} }
  ports: [{ port: 80, targetPort: 8080 }]
`;
}

function deployment(name: string, domain: string): string {
  return `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  selector:
    matchLabels: { app: ${name} }
  template:
    metadata:
      labels: { app: ${name} }
    spec:
      containers:
        - name: main
          image: registry.example.com/${name}:1.0
          env:
            - name: PUBLIC_URL
              value: https://${name}.${domain}
`;
}
