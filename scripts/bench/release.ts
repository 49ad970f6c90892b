import { type Application, type Case, objectsIn, sameObjects } from "./case.ts";
import {
  chartOf,
  checkout,
  generator,
  PROJECT,
  releaseHead,
  ROOT,
  templatedRelease,
  workload,
  write,
} from "./fixtures.ts";
import { runOnce } from "./measure.ts";
import { pluginCall } from "./plugin.ts";

/** One release at a time. NYL_BENCH_MANIFESTS names a file of real manifests, such as Argo CD's install.yaml. */
export async function* release(dir: string, nyl: string): AsyncIterable<Case> {
  const loopBody = workload("{{ name | slug }}", '{{ values.domain | default("none") }}', "{{ values.replicas * 1 }}");
  const template = workload("{{ .Release.Name }}", "{{ .Values.domain }}", "{{ .Values.replicas }}");
  const cwd = checkout(`${dir}/fleet`, {
    "nyl.toml": PROJECT,
    "apps/small/release.yaml": templatedRelease("small"),
    "apps/with-loop/release.yaml": `${
      releaseHead("with-loop")
    }{% for name in ["with-loop"] %}\n${loopBody}{% endfor %}\n`,
    [ROOT]: generator(),
    ...chartOf("chart", "workload", template, "domain: example.test\nreplicas: 2\n"),
  }, true);
  const [small, withLoop] = objectsIn<Application>((await runOnce({ argv: [nyl, "render", ROOT], cwd })).output);
  const row = (work: string, application: Application, target?: number): Case => ({
    work,
    nyl: pluginCall(nyl, cwd, application),
    peer: { name: "Helm 4", argv: ["helm4", "template", application.metadata.name, "chart"], cwd, target },
    check: sameObjects,
  });
  yield row("Render one small templated release, as the plugin", small, 4);
  yield row("The same with a loop and filters", withLoop);

  const file = Deno.env.get("NYL_BENCH_MANIFESTS");
  if (!file) return console.error("Set NYL_BENCH_MANIFESTS to time a large file of manifests too.");
  const text = Deno.readTextFileSync(file);
  const folder = write(`${dir}/manifests`, { "kustomization.yaml": "resources: [all.yaml]\n", "all.yaml": text });
  yield {
    work: `Render ${(text.length / 1e6).toFixed(1)} MB of real manifests`,
    nyl: { argv: [nyl, "render", "all.yaml"], cwd: folder },
    peer: { name: "kustomize build", argv: ["kustomize", "build", "."], cwd: folder, target: 10 },
    check: sameObjects,
  };
}
