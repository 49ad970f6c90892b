import assert from "node:assert/strict";
import { helmChart } from "../../support/charts.ts";
import { app, brief, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, generator, release, REPO_URL } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

Deno.test("a sound fleet passes, under either name", async () => {
  const it = fleet({ "apps/a.yaml": app("a") }, { manifestGeneratePaths: "inline" });
  for (const name of ["check", "validate"]) {
    assert.match(succeeded(await it.run(name)), /^Checked 1 Application: 0 errors, 0 warnings\.\n$/);
  }
});

Deno.test("all faults are reported in one run, each with the profiles that have it", async () => {
  const it = fleet({
    "nyl.toml": "[profile.dev.values]\nx = 1\n[profile.prod.values]\n",
    "apps/a.yaml": app("a", "k: v{{ values.x }}"),
    "apps/b.yaml": app("b", "k: ["),
  });
  const { code, findings } = await it.check("--all-profiles");
  assert.equal(code, 1);
  assert.deepEqual(findings.map(({ file, only }) => [file, only]), [["apps/b.yaml", undefined], ["apps/a.yaml", [
    "prod",
  ]]]);
});

Deno.test("GitHub annotations carry the place, and keep the message in one command", async () => {
  const { stdout } = await fleet({ "apps/a,b.yaml": app("a", "k: {{ nope }}") }).run("check", "-o", "github");
  assert.match(
    stdout,
    /^::error file=apps\/a%2Cb\.yaml,line=12,title=render::apps\/a,b\.yaml:12: error: nope is undefined%0A.*\{%25 raw.*\nChecked/,
  );
});

Deno.test("likely mistakes are warnings, which fail only with --strict", async () => {
  const it = fleet(
    {
      "apps/a/release.yaml": [
        release("a", { include: ["used.yaml"], argocd: { applicationOverride: { spec: { project: "x" } } } }),
        configMap("a", "k: ${DOMAIN} ${HOME}"),
      ],
      "apps/a/used.yaml": configMap("used"),
      "apps/a/forgotten.yaml": configMap("forgotten"),
      "apps/a/_parked.yaml": configMap("parked"),
      "apps/a/values.yaml": "replicas: 1\n",
    },
    {},
    { pluginEnv: { NYL_DOMAIN: "d" } },
  );
  const checked = await it.check();
  assert.deepEqual([checked.code, ...brief(checked)], [
    0,
    "warning ignored-override apps/a/release.yaml",
    "warning leftover-variable apps/a/release.yaml",
    "warning not-included apps/a/forgotten.yaml",
  ]);
  assert.match(checked.findings[1].hint, /\{\{ env\.NYL_DOMAIN \}\}/);
  assert.equal((await it.check("--strict")).code, 1);
});

Deno.test("one object in two Applications is an error on one cluster, and fine on two", async () => {
  const files = {
    "apps/a.yaml": [release("a"), configMap("shared")],
    "other/b.yaml": [release("b"), configMap("shared")],
  };
  const withSecond = (destination) => ({
    ...files,
    [ROOT]: [generator(), generator({ path: "other" }, { destination })],
  });
  const clash = await fleet(withSecond({ name: "in-cluster", namespace: "argocd" })).check();
  assert.deepEqual(brief(clash), ["error owned-twice other/b.yaml"]);
  assert.match(clash.findings[0].message, /ConfigMap apps\/shared belongs to both b and a \(apps\/a\.yaml:7\)/);
  assert.deepEqual(brief(await fleet(withSecond({ name: "edge", namespace: "argocd" })).check()), []);
});

Deno.test("a field that changes on each render is named", needs("helm"), async () => {
  const it = fleet(
    {
      "apps/a/release.yaml": [release("a"), helmChart("a", "./chart")],
      "apps/a/chart/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n",
      "apps/a/chart/templates/a.yaml": configMap("a", "fixed: x", "password: p{{ randAlphaNum 20 }}"),
    },
    {},
    { path: "apps/*" },
  );
  await it.exported();
  const checked = await it.check();
  assert.deepEqual(brief(checked), ["error unstable apps/a/release.yaml"]);
  assert.match(checked.findings[0].message, /ConfigMap a changes on each render, in data\.password$/);
});

Deno.test("a hand-written annotation has to cover what is read, and what is sent has to be enough", async () => {
  const annotated = (paths) =>
    fleet({
      "nyl.toml": "[profile.default.values]\nx = 1\n",
      "apps/a/release.yaml": app("a", "k: v{{ values.x }}"),
    }, { annotations: { "argocd.argoproj.io/manifest-generate-paths": paths } });
  const narrow = await annotated(".").check();
  assert.deepEqual(brief(narrow), ["error not-covered apps/a/release.yaml", "error not-sent apps/a/release.yaml"]);
  assert.match(narrow.findings[0].message, /reads "nyl\.toml"/);
  assert.deepEqual(brief(await annotated("*.yaml;/nyl.toml").check()), []);
});

Deno.test("a root Application's annotation has to cover what its generator scans", async () => {
  const it = fleet({
    "apps/a.yaml": app("a"),
    "bootstrap/root.yaml": {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: {
        name: "top",
        namespace: "argocd",
        annotations: { "argocd.argoproj.io/manifest-generate-paths": "." },
      },
      spec: {
        project: "default",
        destination: { name: "in-cluster", namespace: "argocd" },
        source: {
          repoURL: REPO_URL,
          path: "bootstrap",
          plugin: { name: "nyl-v2", env: [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "apps.yaml" }] },
        },
      },
    },
  });
  const { code, stdout } = await it.nyl(["check", "bootstrap/root.yaml"]);
  assert.equal(code, 1);
  assert.match(stdout, /bootstrap\/root\.yaml:\d+: error: top reads "apps"/);
});

Deno.test("an input that makes Argo CD send far more than the folder is named once", async () => {
  const files = {
    ...Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`docs/${i}.md`, "text"])),
    "nyl.toml": "[profile.default.values]\nx = 1\n",
    "apps/a/release.yaml": app("a", "k: v{{ values.x }}"),
    "apps/c/release.yaml": app("c", "k: v{{ values.x }}"),
  };
  const wide = await fleet(files, { manifestGeneratePaths: "inputs" }).check();
  assert.deepEqual(brief(wide), ["warning wide-transfer apps/a/release.yaml"]);
  assert.match(
    wide.findings[0].message,
    /"nyl\.toml" makes Argo CD send the whole repository for a and 1 more Application: 44 files/,
  );
  assert.deepEqual(brief(await fleet(files, { manifestGeneratePaths: "inline" }).check()), []);
  const quoted = await fleet({ ...files, 'apps/b/".yaml': app("b") }, { manifestGeneratePaths: "inputs" }).check();
  assert.deepEqual(brief(quoted).slice(1), ['warning wide-transfer apps/b/".yaml']);
  assert.match(quoted.findings[1].hint, /with a quote/);
});

Deno.test("an empty root file is an error, and at the base it is a fleet that did not exist", async () => {
  const it = fleet({ "apps/a.yaml": app("a") });
  for (const text of ["", "\uFEFF# To do\r\n---\r\n"]) {
    assert.deepEqual(brief(await it.write({ [ROOT]: text }).check()), [`error render ${ROOT}`]);
    for (const args of [["diff", "--base", "HEAD"], ["affected", ROOT], ["export", "--out", "out"]]) {
      failed(await it.run(...args), `${ROOT}: is empty`);
    }
  }
  it.commit();
  assert.deepEqual(await it.write({ [ROOT]: generator() }).affected(), ["a", "root"]);
});

Deno.test("a release or manifest that is passed over for the spelling of its name is a warning", async () => {
  const files = {
    "apps/a/release.yaml": app("a"),
    "apps/a/quota.YML": configMap("quota"),
    "apps/b/release.YAML": app("b"),
    "apps/b/values.YAML": "replicas: 1\n",
    "apps/c/Release.yaml": app("c"),
  };
  const expected = ["warning not-included apps/a/quota.YML", "warning not-selected apps/b/release.YAML"];
  assert.deepEqual(brief(await fleet(files).check()), expected);
  const byName = await fleet(files, {}, { path: "apps/*/release.yaml" }).check();
  assert.deepEqual(brief(byName).sort(), [...expected, "warning not-selected apps/c/Release.yaml"]);
});

Deno.test("check refuses a version of Argo CD that cannot be read, even where no annotation depends on it", async () => {
  const result = await fleet({ "apps/a.yaml": app("a") }).nyl(["check", ROOT], { env: { NYL_ARGOCD_VERSION: "x" } });
  failed(result, "NYL_ARGOCD_VERSION must be a version");
});
