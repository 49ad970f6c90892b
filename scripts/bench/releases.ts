import { cpSync, existsSync } from "node:fs";
import { resolve } from "node:path";
import { runTool } from "../../tests/support/tools.ts";
import { projectRoot } from "../build/target.ts";
import { type Case, objectsIn, type Peer, sameButNamespaces, sameObjects } from "./case.ts";
import {
  checkout,
  generator,
  plainRelease,
  PROJECT,
  release,
  ROOT,
  sidecarEnv,
  templatedRelease,
  workload,
  workloadChart,
  write,
} from "./fixtures.ts";
import { runOnce } from "./measure.ts";

const kustomize = (dir: string, manifests: string, target: number): Peer => ({
  name: "kustomize build",
  argv: ["kustomize", "build", "."],
  cwd: write(dir, { "kustomization.yaml": "resources: [all.yaml]\n", "all.yaml": manifests }),
  target,
  agrees: sameObjects,
});

/** One release at a time, with the variables that a generator really hands to it. */
export async function* plugin(dir: string, nyl: string[]): AsyncIterable<Case> {
  const loopBody = workload("{{ name | slug }}", '{{ values.domain | default("none") }}', "{{ values.replicas * 1 }}");
  const cwd = checkout(`${dir}/fleet`, {
    "nyl.toml": PROJECT,
    [ROOT]: generator("apps/*", "manifestGeneratePaths: inline"),
    "apps/plain/release.yaml": plainRelease("plain"),
    "apps/templated/release.yaml": templatedRelease("templated"),
    "apps/with-loop/release.yaml": release("with-loop") + `{% for name in ["with-loop"] %}\n${loopBody}{% endfor %}\n`,
    ...workloadChart("chart"),
  });
  type Application = { spec: { source: { path: string; plugin: { env: { name: string; value: string }[] } } } };
  const [generated] = await runOnce({ argv: [...nyl, "render", ROOT], cwd });
  const [plain, templated, looping] = (objectsIn(generated) as unknown as Application[]).map((
    { spec: { source } },
  ) => ({
    argv: [...nyl, "cmp"],
    cwd: `${cwd}/${source.path}`,
    env: sidecarEnv(
      source.path,
      "release.yaml",
      Object.fromEntries(source.plugin.env.map((it) => [it.name, it.value])),
    ),
  }));
  const helm = {
    name: "helm template",
    argv: ["helm", "template", "templated", "chart"],
    cwd,
    target: 3,
    agrees: sameObjects,
  };
  yield { work: "`nyl cmp`, one small release with variables", nyl: templated, peers: [helm] };
  const loopPeer = { ...helm, argv: helm.argv.with(2, "with-loop"), target: 2 };
  yield { work: "The same with a loop and filters", nyl: looping, peers: [loopPeer] };
  yield {
    work: "The same with `nyl render`",
    nyl: { argv: [...nyl, "render", "apps/templated/release.yaml"], cwd },
    peers: [helm],
  };
  yield {
    work: "`nyl cmp`, one small plain release",
    nyl: plain,
    peers: [kustomize(`${dir}/small`, workload("plain"), 1.5)],
  };
}

/** NYL_BENCH_MANIFESTS names a file of real manifests; without it, Argo CD's CRDs are used if they are at hand. */
export function* manifests(dir: string, nyl: string[]): Iterable<Case> {
  const crds = resolve(projectRoot, Deno.env.get("NYL_ARGOCD_CRDS") ?? "../shared/argocd-crds");
  const given = Deno.env.get("NYL_BENCH_MANIFESTS");
  const files = given
    ? [given]
    : existsSync(crds)
    ? [...Deno.readDirSync(crds)].map(({ name }) => `${crds}/${name}`)
    : [];
  const texts = {
    ...files.length > 0 && { real: files.map((file) => Deno.readTextFileSync(file)) },
    generated: Array.from({ length: 500 }, (_, index) => workload(`app-${index}`)),
  };
  for (const [kind, parts] of Object.entries(texts)) {
    const text = parts.join("\n---\n");
    const peer = kustomize(`${dir}/${kind}`, text, 8);
    const work = `Render ${(text.length / 1e6).toFixed(1)} MB of ${kind} manifests`;
    yield { work, nyl: { argv: [...nyl, "render", "all.yaml"], cwd: peer.cwd }, peers: [peer] };
  }
}

/** NYL_BENCH_CHART names the folder of a chart with no dependencies; without it, `helm create` makes one. */
export async function* charts(dir: string, nyl: string[]): AsyncIterable<Case> {
  const resource = "apiVersion: nyl.niklasrosenstein.github.com/v1\nkind: HelmChart\nmetadata: {name: web}\n" +
    "spec: {chart: {name: ./chart}}\n";
  const cwd = checkout(dir, { "release.yaml": release("web") + resource });
  const given = Deno.env.get("NYL_BENCH_CHART");
  if (given) cpSync(given, `${cwd}/chart`, { recursive: true });
  else await runTool("helm", ["create", "chart"], { cwd });

  const argv = ["helm", "template", "web", "chart", "--namespace=team", "--include-crds", "--skip-tests"];
  const helm = (target: number): Peer => ({ name: "helm template", argv, cwd, target, agrees: sameButNamespaces });
  const warm = { argv: [...nyl, "render", "release.yaml"], cwd, env: { NYL_CACHE_DIR: `${dir}/cache` } };
  yield {
    work: "A chart, cold cache",
    nyl: { ...warm, prepare: ["rm", "-rf", `${dir}/cache`] },
    peers: [helm(1 / 1.3)],
  };
  yield { work: "A chart, warm cache", nyl: warm, peers: [helm(3)] };
}
