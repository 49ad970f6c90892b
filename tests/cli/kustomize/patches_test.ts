import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { cachedText, chart, helmChart, reporting, sopsKey } from "../../support/charts.ts";
import { fleet } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall } from "../../support/programs.ts";
import { configMap, names, release, repo, yaml } from "../../support/repo.ts";
import { deployment, setting } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const test = (name, work, ...programs) => Deno.test(name, needs("kustomize", ...programs), work);
const patched = (patches, resources, files = {}) =>
  repo({ "r.yaml": [release("web", { patches }), ...resources], ...files });
const DEPLOYMENTS = { kind: "Deployment" };
const podOf = (object) => object.spec.template.spec;

test("a patch is a merge or a list of operations, as YAML, as text or in a file", async () => {
  const sidecar = {
    spec: { template: { spec: { containers: [{ name: "main", env: [{ name: "A", value: "1" }] }] } } },
  };
  const checkout = patched(
    [
      { target: DEPLOYMENTS, patch: sidecar },
      { target: { name: "w.b" }, patch: [{ op: "replace", path: "/spec/replicas", value: 3 }] },
      { target: { labelSelector: "app=api" }, patch: "metadata:\n  labels: {tier: back}\n" },
      { target: { labelSelector: "tier=back" }, patch: setting("/spec/paused", true) },
      { target: { ...DEPLOYMENTS, namespace: "apps" }, path: "patches/wait.yaml" },
    ],
    [deployment("web"), deployment("api")],
    {
      "patches/wait.yaml": `\ufeff${
        yaml({ ...deployment("ignored"), metadata: { name: "x" }, spec: { minReadySeconds: 5 } })
      }`.replaceAll("\n", "\r\n"),
    },
  );
  const [web, api] = await checkout.render("r.yaml");
  assert.deepEqual(podOf(web).containers, [{ name: "main", image: "nginx:1", env: [{ name: "A", value: "1" }] }]);
  assert.deepEqual(web.metadata, deployment("web").metadata);
  assert.deepEqual(api.metadata, { name: "api", labels: { app: "api", tier: "back" } });
  assert.deepEqual([web, api].map(({ spec }) => [spec.replicas, spec.paused, spec.minReadySeconds]), [
    [3, undefined, 5],
    [1, true, 5],
  ]);
});

test("a chart's output is patched, and what no patch changes keeps its text and its place", async () => {
  const kept = `# A comment.\n${configMap("kept", "z: 'last'", "a: same")}`;
  const checkout = patched(
    [{ target: { kind: "ConfigMap" }, patch: { data: { a: "same" } } }],
    [kept, helmChart("a", "./lib"), "# Another.\napiVersion: v1\nkind: Namespace\nmetadata: {name: apps}"],
    chart("lib"),
  );
  const text = succeeded(await checkout.nyl(["render", "r.yaml"]));
  assert.ok(text.startsWith(kept) && text.includes("# Another."), text);
  const objects = await checkout.render("r.yaml");
  assert.deepEqual(names(objects), ["kept", "a-lib", "apps"]);
  assert.deepEqual([objects[1].data.a, objects[1].metadata], ["same", { name: "a-lib", namespace: "apps" }]);
}, "helm");

test("values keep their meaning on the way through Kustomize", async () => {
  const texts = ["2020-01-01", "0o14", "1e3", "yes", "007", "1:30", "", " a\n\tb \n", "ü😀\u0085\x7f", "null", "<<"];
  const data = Object.fromEntries(texts.map((text, index) => [`k${index}`, text]));
  const widget =
    "apiVersion: a.test/v1\nkind: Widget\nmetadata: {name: w}\nspec: {big: 9007199254740993, day: 2020-01-01}";
  const checkout = patched([{ target: { kind: "ConfigMap" }, patch: { data: { new: "on" } } }, {
    target: { kind: "Widget" },
    patch: { spec: { data } },
  }], [JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data }), widget]);
  const [map, { spec }] = await checkout.render("r.yaml");
  assert.deepEqual([map.data, spec.data, spec.day], [{ ...data, new: "on" }, data, "2020-01-01"]);
  assert.match(succeeded(await checkout.nyl(["render", "r.yaml"])), /big: 9007199254740993\n/);
});

test("an object that Kustomize would refuse or leave out is patched like any other", async () => {
  const job = { apiVersion: "batch/v1", kind: "Job", metadata: { generateName: "migrate-" } };
  const annotations = { "config.kubernetes.io/local-config": "true" };
  const local = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "local", annotations } };
  const labels = { a: "b" };
  const objects = await patched([{ target: {}, patch: { metadata: { labels } } }], [job, job, local]).render("r.yaml");
  assert.deepEqual(objects, [job, job, local].map((it) => ({ ...it, metadata: { ...it.metadata, labels } })));
});

test("a patch can delete an object, replace its annotations, and rename it with its references", async () => {
  const user = deployment("web");
  podOf(user).volumes = [{ name: "v", configMap: { name: "old" } }];
  const objects = await patched([
    { target: { name: "gone" }, patch: { $patch: "delete" } },
    { target: { name: "bare" }, patch: { metadata: { annotations: { $patch: "replace", only: "this" } } } },
    { target: { name: "old" }, patch: [{ op: "replace", path: "/metadata/name", value: "new" }] },
  ], [configMap("gone"), configMap("bare"), configMap("old"), user]).render("r.yaml");
  assert.deepEqual(objects.slice(0, 2).map((it) => it.metadata), [{ name: "bare", annotations: { only: "this" } }, {
    name: "new",
  }]);
  assert.deepEqual(podOf(objects[2]).volumes, [{ name: "v", configMap: { name: "new" } }]);
});

test("a patch that matches nothing, or that is wrong, is an error at its line", async () => {
  const fails = async (patches, ...expected) =>
    failed(await patched(patches, [deployment("web")]).nyl(["render", "r.yaml"]), ...expected);
  const patch = { spec: { replicas: 1 } };
  const message = await fails(
    [{ target: DEPLOYMENTS, patch }, { target: { kind: "Deploymnet" }, patch }, {
      target: { labelSelector: "a=b" },
      patch,
    }],
    "r.yaml:13: spec.patches[1] matches none",
    'Did you mean "Deployment"?',
    "spec.patches[2] matches none",
  );
  assert.doesNotMatch(message, /patches\[0\]/);
  await fails(
    [{ target: DEPLOYMENTS, patch: { $patch: "delete" } }, { target: DEPLOYMENTS, patch }],
    "patches[1] matches none",
  );
  await fails(
    [{ target: DEPLOYMENTS, patch: [{ op: "remove", path: "/spec/nope" }] }],
    "r.yaml:7: kustomize cannot apply",
    "nope",
  );
  await fails([{ target: DEPLOYMENTS }], "needs either patch or path");
  await fails([{ patch }], "spec.patches[0].target is missing");
  await fails([{ target: DEPLOYMENTS, patch: "words" }], "r.yaml:8: a patch has to be a mapping");
  await fails([{ target: DEPLOYMENTS, patch: "a: [" }], "r.yaml:8: ");
  await fails([{ target: DEPLOYMENTS, path: "no.yaml" }], 'the patch "no.yaml" does not exist');
  await fails([{ target: DEPLOYMENTS, path: "../outside.yaml" }], "leads outside the repository");
});

test("a release without patches does not run kustomize, and one with them runs it once", async () => {
  const log = `${tempDir()}/log`;
  Deno.writeTextFileSync(log, "");
  const env = beforeEachCall("kustomize", `[ "$1" = build ] && echo build >> ${log}`);
  await patched([], [deployment("web")]).render("r.yaml", { env });
  assert.equal(Deno.readTextFileSync(log), "");
  const checkout = patched([{ target: DEPLOYMENTS, patch: { spec: { replicas: 2 } } }], [deployment("web")]);
  assert.deepEqual(await checkout.render("r.yaml", { env }), await checkout.render("r.yaml", { env }));
  assert.equal(Deno.readTextFileSync(log), "build\n");
});

test("a patch's file is an input, and is not deployed by a glob that matches it", async () => {
  const checkout = fleet({
    "apps/web/release.yaml": release("web", {
      include: ["*.yaml"],
      patches: [{ target: DEPLOYMENTS, path: "more.yaml" }],
    }),
    "apps/web/web.yaml": deployment("web"),
    "apps/web/more.yaml": { ...deployment("web"), spec: { replicas: 2 } },
    "apps/api/release.yaml": [
      release("api", { patches: [{ target: DEPLOYMENTS, path: "/shared/p.json" }] }),
      deployment("api"),
    ],
    "shared/p.json": setting("/spec/replicas", 5),
  }, { manifestGeneratePaths: "inputs" });
  const { web, api } = await checkout.exported();
  assert.deepEqual([web, api].flat().map(({ spec }) => spec.replicas), [2, 5]);
  assert.deepEqual((await checkout.check()).findings, []);
  checkout.write({ "shared/p.json": setting("/spec/replicas", 6) });
  assert.deepEqual(await checkout.affected(), ["api"]);
});

test(
  "a secret or a made-up password in a patched release reaches no cache, no message and no lasting file",
  async () => {
    const key = await sopsKey();
    const releaseWith = (patch) => [
      release("web", { patches: [{ target: { kind: "ConfigMap" }, patch }] }),
      configMap("web", "a: b"),
    ];
    const checkout = fleet({
      "apps/web/release.yaml": releaseWith({ data: { word: "{{ secrets.word | upper }}" } }),
      "apps/web/nyl-secrets.yaml": { type: "sops", path: "secrets.yaml" },
      "apps/web/secrets.yaml": await key.encrypt({ word: "tangerine" }),
      "random.yaml": [
        release("r", { patches: [{ target: {}, patch: { data: { a: "b" } } }] }),
        helmChart("a", "./lib"),
      ],
      ...chart("lib", { "templates/main.yaml": reporting("password: p{{ randAlpha 20 }}") }),
    });
    const env = { ...key.env, TMPDIR: tempDir() };
    const [{ data, metadata }] = await checkout.render("apps/web/release.yaml", { env });
    assert.deepEqual([data, Object.values(metadata.annotations)], [{ a: "b", word: "TANGERINE" }, ["/data/word"]]);
    const [{ data: { password } }] = await checkout.render("random.yaml", { env });
    assert.doesNotMatch(cachedText(checkout), new RegExp(`tangerine|${password}`, "i"));
    assert.deepEqual(readdirSync(env.TMPDIR), []);
    assert.deepEqual((await checkout.check()).findings, []);

    checkout.write({
      "apps/web/release.yaml": releaseWith([{ op: "remove", path: "/data/{{ secrets.word | upper }}" }]),
    });
    assert.doesNotMatch(
      failed(await checkout.nyl(["render", "apps/web/release.yaml"], { env }), "withheld"),
      /tangerine/i,
    );
  },
  "helm",
  "sops",
  "age-keygen",
);
