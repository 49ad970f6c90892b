import { dirname, join } from "node:path";
import { runTool } from "../../tests/support/tools.ts";

/** The same Applications, once for each way of deploying them. Each lives in the top-level folder of its name. */
const FLEETS = ["plain", "envsubst", "nyl", "nyl-shared"] as const;
export type Fleet = typeof FLEETS[number];

export interface Repository {
  dir: string;
  url: string;
  files: number;
}

const FILES_PER_OTHER_FOLDER = 6;
const DOMAINS: Record<Fleet, string> = {
  "plain": "example.com",
  "envsubst": "${ARGOCD_ENV_DOMAIN}",
  "nyl": "{{ values.domain }}",
  "nyl-shared": "{{ values.domain }}",
};

/** Commits a repository with a root nyl.toml and `apps` Applications in each fleet, padded to `size` files. */
export async function createRepository(dir: string, apps: number, size: number): Promise<Repository> {
  const url = `file://${dir}`;
  const files = new Map([
    ["nyl.toml", '[profile.default.values]\ndomain = "example.com"\n'],
    ["shared/account.yaml", "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: shared\n"],
    ["bootstrap/nyl.yaml", generator(url, "nyl")],
    ["bootstrap/nyl-shared.yaml", generator(url, "nyl-shared")],
  ]);
  for (const fleet of FLEETS) {
    for (let index = 0; index < apps; index++) {
      const name = `app-${index}`;
      files.set(`${fleet}/${name}/release.yaml`, release(fleet, name) + service(name));
      files.set(`${fleet}/${name}/workload.yaml`, deployment(name, DOMAINS[fleet]));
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
  const settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];
  for (const args of [["init"], ["add", "."], ["commit", "--message=Fleet"]]) {
    await runTool("git", [...settings, ...args], { cwd: dir, env: { GIT_CONFIG_GLOBAL: "/dev/null" } });
  }
  return { dir, url, files: files.size };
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

function release(fleet: Fleet, name: string): string {
  return !fleet.startsWith("nyl") ? "" : `apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata: { name: ${name}, namespace: ${name} }
spec:
  include: [workload.yaml${fleet === "nyl-shared" ? ", /shared/account.yaml" : ""}]
---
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
