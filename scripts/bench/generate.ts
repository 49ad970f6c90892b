import { type Case, counts, type Peer, sameObjects } from "./case.ts";
import {
  chartOf,
  checkout,
  generator,
  inOwnFolder,
  plainRelease,
  PROJECT,
  release,
  releases,
  REPO_URL,
  ROOT,
  sidecarEnv,
  templatedRelease,
  workload,
} from "./fixtures.ts";
import type { Files } from "./fixtures.ts";

/** The usual way to do a generator's job with Helm. */
const APP_OF_APPS = `{{- range $path, $_ := .Files.Glob "apps/**.yaml" }}
{{- $release := $.Files.Get $path | splitList "\\n---" | first | fromYaml }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ $release.metadata.name }}
  namespace: argocd
  labels:
    managed-by: nyl
spec:
  project: default
  source:
    repoURL: ${REPO_URL}
    path: {{ dir $path }}
    targetRevision: HEAD
    plugin:
      name: nyl-v2
      env:
        - name: NYL_CMP_TEMPLATE_INPUT
          value: {{ base $path }}
        - name: NYL_RELEASE_NAME
          value: {{ $release.metadata.name }}
        - name: NYL_RELEASE_NAMESPACE
          value: {{ $release.metadata.namespace }}
  destination:
    server: https://kubernetes.default.svc
    namespace: {{ $release.metadata.namespace }}
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
{{- end }}
`;

const allGenerated = (count: number): Case["check"] => counts("kind: Application\n", count);
const floor = (cwd: string, target?: number): Peer => ({
  name: "grep -rc",
  argv: ["grep", "-rc", "NylRelease", "apps"],
  cwd,
  target,
});
const helm = (cwd: string, target: number): Peer => (
  { name: "Helm app-of-apps", argv: ["helm", "template", "."], cwd, target, agrees: sameObjects }
);

function fleet(dir: string, files: Files, root: string = generator("apps/**")): string {
  const peer = { ...chartOf(".", "apps", APP_OF_APPS), ".helmignore": ".git\n" };
  return checkout(dir, { ...peer, "nyl.toml": PROJECT, [ROOT]: root, ...files });
}

export function* generate(dir: string, nyl: string[]): Iterable<Case> {
  const argv = [...nyl, "render", ROOT];
  const large = fleet(`${dir}/large`, releases(10_000, plainRelease));
  const peers = [helm(large, 4), floor(large, 1 / 2)];
  yield { work: "Generate 10,000 Applications", nyl: { argv, cwd: large }, peers, maxMegabytes: 120 };
  const plugin = { argv: [...nyl, "cmp"], cwd: `${large}/bootstrap`, env: sidecarEnv("bootstrap", "apps.yaml") };
  yield { work: "The same as the plugin", nyl: plugin, peers: [helm(large, 4)], maxMegabytes: 120 };
  const spread = fleet(`${dir}/spread`, releases(10_000, plainRelease, inOwnFolder));
  yield {
    work: "The same with a folder for each",
    nyl: { argv, cwd: spread },
    peers: [helm(spread, 4), floor(spread, 1 / 2)],
  };
  const medium = fleet(`${dir}/medium`, releases(1000, plainRelease));
  yield { work: "Generate 1,000", nyl: { argv, cwd: medium }, peers: [helm(medium, 3)] };
  const small = fleet(`${dir}/small`, releases(10, plainRelease));
  yield { work: "Generate 10", nyl: { argv, cwd: small }, peers: [helm(small, 2)] };
}

/** Other shapes of repository. Helm is a peer only where it can give the same Applications. */
export function* shapes(dir: string, nyl: string[]): Iterable<Case> {
  let made = 0;
  const row = (work: string, files: Files, root?: string, withHelm: boolean = root === undefined): Case => {
    const cwd = fleet(`${dir}/${made++}`, files, root);
    const peers = withHelm ? [helm(cwd, 2)] : [floor(cwd)];
    return {
      work,
      nyl: { argv: [...nyl, "render", ROOT], cwd },
      peers,
      check: allGenerated(Object.keys(files).length),
    };
  };
  const override = "spec:\n  argocd:\n    applicationOverride:\n      spec:\n        syncPolicy:\n" +
    "          +syncOptions: [ServerSideApply=true]\n          automated: {prune: false}\n";
  const deep = (name: string, index: number): string =>
    `apps/${[...String(index).padStart(4, "0")].join("/x/")}/${name}.yaml`;
  const huge = (name: string): string =>
    release(name) + Array.from({ length: 8000 }, (_, it) => workload(`w${it}`)).join("---\n");
  const gated = (name: string): string => `{% if values.replicas > 0 %}\n${templatedRelease(name)}{% endif %}\n`;
  const everyTeam = Array.from({ length: 100 }, (_, it) => generator(`apps/*-${it}`)).join("---\n");

  yield row("Generate 10,000, nine folders deep", releases(10_000, plainRelease, deep));
  yield row("Generate 10,000, templated", releases(10_000, templatedRelease));
  yield row("Generate 10,000 with 100 generators", releases(10_000, plainRelease), everyTeam, true);
  yield row("Generate 10 from files of 4 MB", releases(10, huge));
  yield row("Generate 10,000, each in an `if`", releases(10_000, gated), generator("apps/**"));
  yield row(
    "Generate 10,000, each with overrides",
    releases(10_000, (it) => release(it, override)),
    generator("apps/**"),
  );
  for (const mode of ["inputs", "inline"]) {
    const root = generator("apps/**", `manifestGeneratePaths: ${mode}`);
    yield row(`Generate 10,000, templated, \`${mode}\``, releases(10_000, templatedRelease, inOwnFolder), root);
  }
  yield row("Generate 100,000", releases(100_000, plainRelease), generator("apps/**"));
}

export function* gitCache(dir: string, nyl: string[]): Iterable<Case> {
  const upstream = checkout(`${dir}/upstream`, releases(1000, plainRelease), true);
  const cwd = checkout(`${dir}/user`, { [ROOT]: generator("apps/**", "", `file://${upstream}`) });
  const run = { argv: [...nyl, "render", ROOT], cwd, env: { NYL_CACHE_DIR: `${dir}/cache`, NYL_ALLOW_FILE_URLS: "1" } };
  const clone: Peer = {
    name: "git clone --depth 1",
    argv: ["git", "clone", "--quiet", "--depth=1", `file://${upstream}`, `${dir}/clone`],
    cwd,
    prepare: ["rm", "-rf", `${dir}/clone`],
  };
  const cold = { ...run, prepare: ["rm", "-rf", `${dir}/cache`] };
  yield { work: "Generate 1,000 from Git, cold cache", nyl: cold, peers: [clone], check: allGenerated(1000) };
  yield { work: "Generate 1,000 from Git, warm cache", nyl: run, peers: [clone], check: allGenerated(1000) };
}
