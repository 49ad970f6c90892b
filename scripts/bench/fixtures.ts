import { dirname, join } from "node:path";

export const REPO_URL = "https://git.invalid/fleet.git";
export const ROOT = "bootstrap/apps.yaml";
export const PROJECT = '[profile.default.values]\ndomain = "example.test"\nreplicas = 2\n';

export type Files = Record<string, string>;

export function write(dir: string, files: Files): string {
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(dir, path)), { recursive: true });
    Deno.writeTextFileSync(`${dir}/${path}`, text);
  }
  return dir;
}

export function git(dir: string, ...args: string[]): void {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];
  const { success } = new Deno.Command("git", { args: [...identity, ...args], cwd: dir, stderr: "inherit" })
    .outputSync();
  if (!success) throw new Error(`git ${args.join(" ")} failed`);
}

/** A checkout of REPO_URL with these files, which are committed only on request. */
export function checkout(dir: string, files: Files, committed: boolean = false): string {
  git(write(dir, files), "init", "--quiet", "--template=", "--initial-branch=main");
  git(dir, "remote", "add", "origin", REPO_URL);
  if (committed) {
    git(dir, "add", "--all");
    git(dir, "commit", "--quiet", "--message", "Start");
    // Git reads every file that is as new as its index in each comparison, which no lived-in checkout has to.
    new Deno.Command("sleep", { args: ["1"] }).outputSync();
    git(dir, "status", "--short");
  }
  return dir;
}

/** `spec` holds further fields, in flow style. */
export function generator(path: string, spec: string = "", repoUrl: string = REPO_URL): string {
  return `apiVersion: argocd.nyl.niklasrosenstein.github.com/v1
kind: ApplicationGenerator
spec: {
  destination: {server: "https://kubernetes.default.svc", namespace: argocd},
  source: {repoURL: "${repoUrl}", path: "${path}"},
  syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]},
  labels: {managed-by: nyl}, ${spec}
}
`;
}

export function release(name: string, spec: string = ""): string {
  return `apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: ${name}
  namespace: team
${spec}---
`;
}

/** A Deployment and its Service. The arguments are text, and so may be any tool's template syntax. */
export function workload(name: string, domain: string = "example.test", replicas: string = "2"): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: ${replicas}
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: main
          image: registry.example.test/${name}:1.4.2
          env:
            - name: PUBLIC_URL
              value: https://${name}.${domain}
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    app: ${name}
  ports:
    - port: 80
      targetPort: 8080
`;
}

export const plainRelease = (name: string): string => release(name) + workload(name);
export const templatedRelease = (name: string): string =>
  release(name) + workload(name, "{{ values.domain }}", "{{ values.replicas }}");

export function chartOf(dir: string, name: string, template: string, values: string = ""): Files {
  return {
    [`${dir}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
    [`${dir}/values.yaml`]: values,
    [`${dir}/templates/all.yaml`]: template,
  };
}

/** The same workload as `templatedRelease` gives, named after the Helm release. */
export const workloadChart = (dir: string): Files =>
  chartOf(
    dir,
    "workload",
    workload("{{ .Release.Name }}", "{{ .Values.domain }}", "{{ .Values.replicas }}"),
    "domain: example.test\nreplicas: 2\n",
  );

/** `count` releases, by default a hundred to a team's folder. */
export function releases(
  count: number,
  text: (name: string) => string,
  pathOf: (name: string, index: number) => string = (name, index) =>
    `apps/team-${Math.floor(index / 100)}/${name}.yaml`,
): Files {
  return Object.fromEntries(Array.from({ length: count }, (_, it) => [pathOf(`app-${it}`, it), text(`app-${it}`)]));
}

export const inOwnFolder = (name: string, index: number): string =>
  `apps/team-${Math.floor(index / 100)}/${name}/release.yaml`;

/** What Argo CD sets for an Application whose folder is `path`. */
export function sidecarEnv(path: string, input: string, more: Record<string, string> = {}): Record<string, string> {
  return {
    ARGOCD_APP_NAME: "bench",
    ARGOCD_APP_NAMESPACE: "team",
    ARGOCD_APP_SOURCE_PATH: path,
    ARGOCD_APP_SOURCE_REPO_URL: REPO_URL,
    ARGOCD_APP_SOURCE_TARGET_REVISION: "HEAD",
    ...Object.fromEntries(
      Object.entries({ NYL_CMP_TEMPLATE_INPUT: input, ...more }).map(([k, it]) => [`ARGOCD_ENV_${k}`, it]),
    ),
  };
}
