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

export function git(dir: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];
  const { success, stdout } = new Deno.Command("git", { args: [...identity, ...args], cwd: dir, stderr: "inherit" })
    .outputSync();
  if (!success) throw new Error(`git ${args.join(" ")} failed`);
  return new TextDecoder().decode(stdout);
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

/** A generator for all the releases below apps/. `nyl init` writes `inline`. */
export function generator(paths: "inline" | "none" = "inline"): string {
  return `apiVersion: argocd.nyl.niklasrosenstein.github.com/v1
kind: ApplicationGenerator
spec:
  destination: {server: "https://kubernetes.default.svc", namespace: argocd}
  source: {repoURL: "${REPO_URL}", path: "apps/**"}
  syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}
  labels: {managed-by: nyl}
  manifestGeneratePaths: ${paths}
`;
}

export function releaseHead(name: string, namespace: string = "team"): string {
  return `apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: ${name}
  namespace: ${namespace}
---
`;
}

/** A Deployment and its Service. The arguments are text, and so may be any tool's template syntax. */
export function workload(name: string, domain: string, replicas: string): string {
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

export const templatedRelease = (name: string): string =>
  releaseHead(name) + workload(name, "{{ values.domain }}", "{{ values.replicas }}");

export function chartOf(dir: string, name: string, template: string, values: string = ""): Files {
  return {
    [`${dir}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
    [`${dir}/values.yaml`]: values,
    [`${dir}/templates/all.yaml`]: template,
  };
}

/** `count` releases, each in a folder of its own, and a hundred of those in a team's folder. */
export function releases(count: number, text: (name: string) => string): Files {
  return Object.fromEntries(
    Array.from(
      { length: count },
      (_, it) => [`apps/team-${Math.floor(it / 100)}/app-${it}/release.yaml`, text(`app-${it}`)],
    ),
  );
}
