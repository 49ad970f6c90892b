import assert from "node:assert/strict";
import { chart, component, helmChart, valuesOf } from "../../support/charts.ts";
import { failed } from "../../support/nyl.ts";
import { configMap, names, repo, yaml } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

const custom = (kind, spec) => ({ apiVersion: "platform.example.com/v1", kind, metadata: { name: "c" }, spec });
/** A chart whose output is these documents. */
const emitting = (dir, ...documents) => chart(dir, { "templates/main.yaml": yaml(...documents) });

Deno.test("a component is a chart under components/, or the target of an alias", needs("helm"), async () => {
  const fleet = repo({
    "nyl.toml": '[project.aliases]\n"platform.example.com/v1/Store" = "storage/v2/Bucket"\n',
    ...chart("components/storage/v2/Bucket"),
    "apps/r.yaml": [
      component("a", "storage/v2/Bucket", { size: 1 }),
      custom("Store", { size: 2 }),
      custom("Other", {}),
    ],
  });
  const [direct, aliased, other] = await fleet.render("apps/r.yaml");
  assert.deepEqual(names([direct, aliased]), ["a-bucket", "c-bucket"]);
  assert.deepEqual([valuesOf(direct), valuesOf(aliased), other], [{ size: 1 }, { size: 2 }, custom("Other", {})]);
});

Deno.test("a faulty component or alias says what to mend", async () => {
  const fleet = repo({
    ...chart("components/Bucket"),
    "r.yaml": ["Buckte", "../../x", "https://charts.invalid@1.0.0", "oci://registry.invalid/x"].map((it) =>
      component("a", it)
    ),
  });
  failed(
    await fleet.nyl(["render", "r.yaml", "--offline"]),
    'r.yaml:2: there is no component "Buckte"; looked in: components/Buckte\n  Did you mean "Bucket"?',
    '"../../x" leads outside',
    "needs a name",
    "needs a version",
  );
  const keys = [
    "apps/v1/Deployment",
    "v1/Secret",
    "argoproj.io/v1alpha1/Rollout",
    "nyl.niklasrosenstein.github.com/v1/HelmChart",
  ];
  fleet.write({ "nyl.toml": `[project.aliases]\n${keys.map((key) => `"${key}" = "Bucket"\n`).join("")}` });
  assert.equal(
    failed(await fleet.nyl(["render", "r.yaml", "--offline"])).match(/cannot be an alias/g).length,
    keys.length,
  );
});

Deno.test(
  "a chart's output may hold charts, which take its namespace, down to --max-depth",
  needs("helm"),
  async () => {
    const fleet = repo({
      ...emitting("outer", component("mid", "Middle")),
      ...emitting("components/Middle", helmChart("in", "./inner")),
      ...chart("inner"),
      "r.yaml": [configMap("before"), helmChart("top", "./outer", { namespace: "shop" }), configMap("after")],
    });
    const objects = await fleet.render("r.yaml");
    assert.deepEqual([names(objects), objects[1].metadata.namespace], [["before", "in-inner", "after"], "shop"]);
    failed(
      await fleet.nyl(["render", "r.yaml", "--max-depth", "2"]),
      "r.yaml:6: expanding goes through more than 2 levels (--max-depth): HelmChart top -> Middle mid -> HelmChart in",
    );
  },
);

Deno.test("a cycle is an error that shows the chain", needs("helm"), async () => {
  const fleet = repo({
    ...emitting("ping", helmChart("b", "./pong")),
    ...emitting("pong", helmChart("a", "./ping")),
    "r.yaml": helmChart("a", "./ping"),
  });
  failed(await fleet.nyl(["render", "r.yaml"]), "a cycle: HelmChart a -> HelmChart b -> HelmChart a");
});

Deno.test("a Kyverno policy passes through, unless it is annotated for render time", async () => {
  const policy = (apiVersion, kind, annotations) => ({ apiVersion, kind, metadata: { name: "p", annotations } });
  const scope = (value) => ({ "nyl.niklasrosenstein.github.com/apply-policy-scope": value });
  const fleet = repo({
    "plain.yaml": policy("kyverno.io/v1", "ClusterPolicy", { note: "x" }),
    "r.yaml": [
      policy("kyverno.io/v1", "ClusterPolicy", scope("Global")),
      policy("policies.kyverno.io/v1alpha1", "MutatingPolicy", scope("Subtree")),
    ],
  });
  assert.deepEqual(names(await fleet.render("plain.yaml")), ["p"]);
  failed(await fleet.nyl(["render", "r.yaml"]), /r.yaml:6: .*not supported/, /r.yaml:13: .*not supported/);
});

Deno.test("output that multiplies without end is refused", needs("helm"), async () => {
  const many = `{{ range until 1001 }}\n---\n${yaml(helmChart("a", "./leaf"))}{{ end }}`;
  const fleet = repo({ ...emitting("fan", many), ...chart("leaf"), "r.yaml": helmChart("top", "./fan") });
  failed(await fleet.nyl(["render", "r.yaml"]), "more than 1000 nested resources: HelmChart top");
});

Deno.test("an object that two charts make is an error that names the template", needs("helm"), async () => {
  const fleet = repo({
    ...emitting("web", configMap("same")),
    "r.yaml": ["a", "b"].map((it) => helmChart(it, "./web")),
  });
  failed(await fleet.nyl(["render", "r.yaml"]), "is defined twice", "web/templates/main.yaml of HelmChart b");
});
