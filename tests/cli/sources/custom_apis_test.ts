import assert from "node:assert/strict";
import { chart, helmChart } from "../../support/charts.ts";
import { WIDGET_CRD } from "../../support/crds.ts";
import { brief, fleet, ROOT } from "../../support/fleet.ts";
import { changesOf } from "../../support/plans.ts";
import { configMap, folder, names, release } from "../../support/repo.ts";
import { packageChart } from "../../support/servers/chart_package.ts";
import { application, applications, fleetOf } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const test = (name, work) => Deno.test(name, needs("helm", "kustomize"), work);

const HAS_WIDGETS = '.Capabilities.APIVersions.Has "example.com/v1/Widget"';
const printing = (name, value) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: {value: "{{ .Values.${value} }}"}\n`;

/** A chart that prints the ConfigMap `extra` only if `condition` holds. */
const asking = (dir, condition = HAS_WIDGETS) =>
  chart(dir, {
    "values.yaml": { main: 1, extra: 1, api: "example.com/v1" },
    "templates/main.yaml": printing("main", "main"),
    "templates/extra.yaml": `{{ if ${condition} }}\n${printing("extra", "extra")}{{ end }}\n`,
  });

const SOURCES = { web: { path: "web" }, crds: { path: "crds" } };
const WITH_CRD = { "crds/widgets.yaml": WIDGET_CRD };
const WITHOUT_CRD = { "crds/other.yaml": configMap("other") };

async function planOf(it) {
  const plan = JSON.parse((await it.run("plan", "--base", "HEAD", "-o", "json")).stdout);
  const reasons = plan.clusters[0].sections.flatMap(({ reason }) => reason ?? []);
  return { verdict: plan.verdict, changes: changesOf(plan).map(({ action, name }) => `${action} ${name}`), reasons };
}

test("a chart sees the CRDs that the fleet deploys to its cluster, whatever runs it", async () => {
  const packed = await packageChart(`${folder(asking("packed")).dir}/packed`);
  const elsewhere = application("elsewhere", { path: "web" });
  elsewhere.spec.destination.server = "https://other.invalid";
  const it = fleetOf({}, {
    [ROOT]: [
      ...applications({
        ...SOURCES,
        indirect: { path: "indirect" },
        dependent: { path: "dependent" },
        inflated: { path: "inflated" },
        stated: { path: "web", helm: { apiVersions: ["v1"] } },
      }),
      elsewhere,
    ],
    "nyl.toml": '[argocd.settings]\n"kustomize.buildOptions" = "--enable-helm"\n',
    ...WITH_CRD,
    ...asking("web"),
    ...asking("indirect", ".Capabilities.APIVersions.Has .Values.api"),
    ...chart("dependent", { "templates/main.yaml": "", "charts/packed-1.0.0.tgz": packed.archive }),
    ...asking("inflated/charts/inner"),
    "inflated/kustomization.yaml": { helmCharts: [{ name: "inner", releaseName: "inner" }] },
  });
  const withExtra = (exported) => Object.keys(exported).filter((name) => names(exported[name]).includes("extra"));
  assert.deepEqual(withExtra(await it.exported()), ["dependent", "indirect", "inflated", "web"]);
  assert.deepEqual(withExtra(await it.exported("--app", "web")), ["web"]);

  const releases = fleet({
    "apps/web.yaml": [release("web"), helmChart("web", "/web")],
    "apps/crds.yaml": [release("crds"), WIDGET_CRD],
    ...asking("web"),
  });
  assert.deepEqual(withExtra(await releases.exported()), ["web"]);
});

test("a change that shows only with one of the fleet's CRDs is compared", async () => {
  const it = fleetOf(SOURCES, { ...WITH_CRD, ...asking("web") }).write({ "web/values.yaml": { main: 1, extra: 2 } });
  assert.deepEqual(await planOf(it), { verdict: "passes", changes: ["change extra"], reasons: [] });
  assert.deepEqual((await it.diff()).sections.flatMap(({ changes }) => changes.map(({ name }) => name)), ["extra"]);
});

test("a new CRD changes the charts that ask about it", async () => {
  const it = fleetOf(SOURCES, { ...WITHOUT_CRD, ...asking("web") }).write(WITH_CRD);
  assert.deepEqual((await planOf(it)).changes.sort(), ["add extra", "add widgets.example.com"]);
});

test("a change that shows only with an unknown API is not compared, until the APIs are stated", async () => {
  const it = fleetOf(SOURCES, { ...WITHOUT_CRD, ...asking("web") });
  it.write({ "web/values.yaml": { main: 2, extra: 1 } });
  assert.deepEqual(await planOf(it), { verdict: "passes", changes: ["change main"], reasons: [] });

  it.write({ "web/values.yaml": { main: 1, extra: 2 } });
  const { verdict, reasons } = await planOf(it);
  assert.equal(verdict, "blocked");
  assert.match(reasons[0], /whether the cluster has example\.com\/v1\/Widget,.* api_versions/);

  it.write({ "nyl.toml": "[project.kubernetes]\napi_versions = []\n" });
  assert.deepEqual(await planOf(it), { verdict: "passes", changes: [], reasons: [] });
  it.write({ "nyl.toml": '[project.kubernetes]\napi_versions = ["example.com/v1/Widget"]\n' });
  assert.deepEqual(await planOf(it), { verdict: "passes", changes: ["change extra"], reasons: [] });
});

test("a chart that insists on a CRD renders if the fleet has it, and is no error otherwise", async () => {
  const insisting = { "web/templates/check.yaml": `{{ if not (${HAS_WIDGETS}) }}{{ fail "no widgets" }}{{ end }}` };
  const it = fleetOf(SOURCES, { ...WITH_CRD, ...asking("web"), ...insisting });
  assert.deepEqual(brief(await it.check()), []);
  it.write({ "web/values.yaml": { main: 2, extra: 1 } });
  assert.deepEqual(await planOf(it), { verdict: "passes", changes: ["change main"], reasons: [] });

  it.write({ "crds/widgets.yaml": null, ...WITHOUT_CRD });
  assert.deepEqual(brief(await it.check()), [`warning not-previewed ${ROOT}`]);
  it.write({ "web/templates/broken.yaml": '{{ fail "always" }}' });
  assert.deepEqual(brief(await it.check()), ["error render web/Chart.yaml"]);
});
