import assert from "node:assert/strict";
import { chart, valuesOf } from "../../support/charts.ts";
import { ROOT } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { declaring, plugin, renderedBy, shell } from "../../support/plugins.ts";
import { configMap, names, object, repo, yaml } from "../../support/repo.ts";
import { applications, fleetOf } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const KUSTOMIZATION = {
  "web/kustomization.yaml": { namePrefix: "web-", resources: ["../base"] },
  "base/kustomization.yaml": { resources: ["a.yaml"] },
  "base/a.yaml": configMap("a", "k: v"),
};

/** A fleet whose Application `argocd` deploys these plugins. */
const fleetWith = (plugins, sources, files = KUSTOMIZATION) =>
  fleetOf({ argocd: { path: "argocd" }, ...sources }, { "argocd/plugins.yaml": declaring(...plugins), ...files });

/** By Application, why it is not previewed. */
async function reasons(it) {
  const { findings } = await it.check("--offline");
  return findings.filter(({ rule }) => rule === "not-previewed").map(({ message }) => message).join("\n");
}

Deno.test("a plugin that the fleet declares is previewed as its renderer", needs("kustomize"), async () => {
  const it = fleetWith([plugin("build", "kustomize build", { version: "v1" })], { web: renderedBy("build-v1", "web") });
  assert.deepEqual(names((await it.exported()).web), ["web-a"]);
  it.write({ "base/a.yaml": configMap("a", "k: w"), "base/README.md": "Not read" });
  assert.deepEqual(await it.affected(), ["web"]);
  assert.deepEqual(await it.affected("base/README.md"), []);
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /^ +- +k: v\n +\+ +k: w$/m);
});

Deno.test("a change to a plugin's command shows in what the plugin renders", needs("helm"), async () => {
  const withFlags = (flags) => plugin("helm", `helm template $ARGOCD_APP_NAME . -n $ARGOCD_APP_NAMESPACE ${flags}`);
  const it = fleetWith([withFlags("")], { web: renderedBy("helm", "web") }, chart("web"));
  it.write({ "argocd/plugins.yaml": declaring(withFlags("--set a=b")) });
  assert.deepEqual((await it.diff()).sections.map(({ title }) => title).sort(), ["argocd", "web"]);
});

Deno.test(
  "Argo CD's chart may declare the plugin that renders it, and need a download",
  needs("kustomize"),
  async () => {
    const plugins = { inflate: { generate: shell("kustomize build --enable-helm") } };
    const helmCharts = [{
      name: "argo-cd",
      repo: "https://charts.invalid",
      version: "9.2.2",
      valuesFile: "values.yaml",
    }];
    const it = fleetOf({ argocd: renderedBy("inflate", "argocd"), web: renderedBy("inflate", "web") }, {
      ...KUSTOMIZATION,
      "argocd/kustomization.yaml": { helmCharts },
      "argocd/values.yaml": { configs: { cmp: { create: true, plugins } } },
    });
    assert.deepEqual(names((await it.exported("--offline")).web), ["web-a"]);
    assert.match(await reasons(it), /^[^\n]*argo-cd 9\.2\.2[^\n]*$/);
  },
);

Deno.test("a plugin in a file that nobody deploys is not known", async () => {
  const it = fleetOf({ web: renderedBy("build", "web") }, {
    ...KUSTOMIZATION,
    "unused/plugins.yaml": declaring(plugin("build", "kustomize build")),
  });
  assert.match(await reasons(it), /plugin build\. .*\[preview\.plugins\.build\] with renderer = "kustomize"/);
});

Deno.test("a command that is not known exactly is not previewed, and never run", async () => {
  const commands = {
    "kustomize build | sed s/a/b/": "it pipes the manifests into sed",
    "touch ran && kustomize build": "it first runs touch",
    "echo --- && kustomize build": "it first runs echo",
    "kustomize build overlays/prod": "it runs kustomize on overlays/prod",
    "kustomize build --reorder none": "nyl does not follow the option --reorder",
    "kustomize build $OPTIONS": "only its sidecar knows $OPTIONS",
    "kustomize build || true": 'syntax at "|| true"',
    "kustomize build $(touch ran)": 'syntax at "$(touch ran)"',
    "kustomize build > all.yaml": 'syntax at "> all.yaml"',
    "./kustomize build": "it runs ./kustomize",
    "helm template web .": "it gives helm no namespace",
    "helm template web . -n a --post-renderer ./x": "nyl does not follow the option --post-renderer",
    "helm template web . -n a -f /etc/passwd": 'the file "/etc/passwd"',
    "helm dependency build && helm template web . -n a": "it first runs helm",
  };
  const plugins = Object.keys(commands).map((command, index) => plugin(`p${index}`, command));
  const sources = Object.fromEntries(plugins.map(({ metadata: { name } }) => [name, renderedBy(name, "web")]));
  const it = fleetWith(plugins, sources);
  const told = (await reasons(it)).split("\n");
  for (const [index, reason] of Object.values(commands).entries()) {
    const line = told.find((line) => line.includes(`[preview.plugins.p${index}]`));
    assert.ok(line?.includes(reason), `${reason} in ${line}`);
  }
  assert.equal(it.git("status", "--porcelain"), "");
});

Deno.test("plugin.env reaches helm as the shell would split it, and leads nowhere outside", needs("helm"), async () => {
  const script = 'echo "$ARGOCD_ENV_VALUES" | helm template r . -n a ${ARGOCD_ENV_ARGS} -f - | ' +
    "argocd-vault-plugin generate -s $AVP_SECRET -";
  const files = { ...chart("web"), "web/prod.yaml": { a: "file", b: "file" } };
  const env = { VALUES: "b: env", ARGS: " -f  prod.yaml\n--set c=1 " };
  const it = fleetWith([plugin("helm", script)], { web: renderedBy("helm", "web", env) }, files);
  assert.deepEqual(valuesOf((await it.exported()).web[0]), { a: "file", b: "env", c: 1 });

  const escaping = renderedBy("helm", "web", { ARGS: "--set-file a=../../secret" });
  it.write({ [ROOT]: applications({ argocd: { path: "argocd" }, web: escaping }) });
  assert.match((await it.check()).findings[0].message, /outside the repository/);
});

Deno.test("argocd-vault-plugin's placeholders stay, are no errors, and are never exported", async () => {
  const secret = object("v1", "Secret", "s", { data: { password: "<path:kv/shop#password>" } });
  const vault = plugin("vault", { command: ["argocd-vault-plugin", "generate", "."] });
  const it = fleetWith([vault], { web: renderedBy("vault", "web") }, { "web/deep/s.yaml": secret });
  assert.equal((await it.exported()).web, undefined);
  assert.deepEqual((await it.check()).findings, []);
  it.write({ "web/c.yaml": configMap("c", "host: <path:kv/shop#host>") });
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /\+ +host: "?<path:kv\/shop#host>/);
  it.write({ "web/c.yaml": null, "web/deep/s.yaml": { ...secret, data: { password: btoa(secret.data.password) } } });
  assert.equal((await it.exported()).web, undefined);

  it.write({
    [ROOT]: applications({ argocd: { path: "argocd" }, web: { path: "web/deep" } }),
    "web/deep/s.yaml": secret,
  });
  assert.equal((await it.check()).code, 1);
});

Deno.test(
  "discover claims sources that name no tool, so a new file can change the renderer",
  needs("helm"),
  async () => {
    const discover = { find: { glob: "**/claim" } };
    const helm = plugin("helm", "helm template claimed . -n a", { discover });
    const sources = { web: { path: "web" }, named: { path: "web", helm: { releaseName: "named" } } };
    const it = fleetWith([helm], sources, { ...chart("web"), "web/.helmignore": "deep/" });
    assert.deepEqual(names((await it.exported()).web), ["web-web"]);
    it.write({ "web/deep/claim": "" });
    const { web, named } = await it.exported();
    assert.deepEqual(names([...web, ...named]), ["claimed-web", "named-web"]);
    assert.ok((await it.affected()).includes("web"));
  },
);

Deno.test(
  "an unknown plugin that claims its own Application leaves that not previewed",
  needs("kustomize"),
  async () => {
    const greedy = plugin("greedy", "kustomize build | perl -pe s/a/b/", {
      discover: { fileName: "kustomization.yaml" },
    });
    const it = fleetWith([greedy], { web: { path: "web" } }, {
      ...KUSTOMIZATION,
      "argocd/kustomization.yaml": { resources: ["plugins.yaml"] },
    });
    assert.equal((await reasons(it)).match(/it pipes the manifests into perl/g).length, 2);
    it.write({ "nyl.toml": '[preview.plugins.greedy]\nrenderer = "kustomize"\n' });
    assert.equal(await reasons(it), "");
  },
);

Deno.test("a discover command that nyl cannot follow may claim any source", async () => {
  const curious = plugin("curious", "tanka show", { discover: { find: shell("test -f x && echo yes") } });
  const it = fleetWith([curious], { web: { path: "base" } }, { "base/a.yaml": configMap("a") });
  assert.match(await reasons(it), /the plugin curious may claim it.*discover = /);
  it.write({ "nyl.toml": '[preview.plugins.curious]\nrenderer = "directory"\ndiscover = false\n' });
  assert.equal(await reasons(it), "");
});

Deno.test("a table in nyl.toml holds for both sides of a diff", async () => {
  const it = fleetOf({ web: renderedBy("mine", "web", { COUNT: "2" }) }, {
    "web/deep/a.yaml": yaml(object("v1", "ReplicationController", "a", { spec: { replicas: "$ARGOCD_ENV_COUNT" } })),
    "web/skipped.yaml": configMap("skipped"),
  });
  const table = 'renderer = "directory"\nrecurse = true\nexclude = "skipped.*"\nenvsubst = true\n';
  it.write({ "nyl.toml": `[preview.plugins.mine]\n${table}` });
  assert.deepEqual((await it.exported()).web.map(({ spec }) => spec), [{ replicas: 2 }]);
  assert.deepEqual((await it.diff()).sections, []);
  it.write({ "web/b.yaml": configMap("b", "host: ${DOMAIN}") });
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /\+ +host: "?\$\{DOMAIN\}/);
  assert.equal((await it.exported()).web, undefined);
});

Deno.test("a table's slips are named with their lines", async () => {
  const it = fleetOf({ web: renderedBy("mine", "web") }, KUSTOMIZATION);
  const withTable = (table) =>
    it.write({ "nyl.toml": `[preview.plugins.mine]\n${table}\n` }).run("export", "--out", tempDir());
  failed(await withTable('renderer = "Kustomize"'), /nyl\.toml:2: .*renderer must be "kustomize" or "helm"/);
  failed(await withTable('renderer = "helm"\noption = ""'), /nyl\.toml:3: .*option is an unknown field/);
  failed(await withTable('renderer = "helm"\nrecurse = true'), "has recurse, which is not for the renderer helm");
  await withTable('renderer = "kustomize"\noptions = "| sed s/a/b/"');
  assert.match(await reasons(it), /its options hold another command/);
});

Deno.test("a root that its own Application renders through a plugin is one member", needs("kustomize"), async () => {
  const it = repo({
    "root/kustomization.yaml": { resources: ["all.yaml"] },
    "root/all.yaml": [
      declaring(plugin("build", "kubectl kustomize .")),
      ...applications({ self: renderedBy("build", "root") }),
    ],
  });
  it.commit();
  const { items } = JSON.parse(succeeded(await it.nyl(["list", "root", "-o", "json"])));
  assert.deepEqual(names(items), ["self"]);
  assert.deepEqual(JSON.parse(succeeded(await it.nyl(["check", "root", "-o", "json"]))).findings, []);
});

Deno.test("a variable that is not set is empty, or an error after set -u", needs("kustomize"), async () => {
  const plugins = [
    plugin("lenient", "kustomize build $ARGOCD_ENV_OPTIONS"),
    plugin("prepared", "set -eu; kustomize build ${ARGOCD_ENV_OPTIONS:-}"),
    plugin("strict", "set -euo pipefail\nkustomize build $ARGOCD_ENV_OPTIONS"),
  ];
  const it = fleetWith(plugins, Object.fromEntries(names(plugins).map((name) => [name, renderedBy(name, "web")])));
  const findings = (await it.check()).findings.filter(({ rule }) => rule !== "owned-twice");
  assert.deepEqual(findings.map(({ application, message }) => [application, message]), [
    ["strict", "the plugin's command needs $ARGOCD_ENV_OPTIONS, which is not set"],
  ]);
});
