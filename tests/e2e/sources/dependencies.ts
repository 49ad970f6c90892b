// What Argo CD does about a chart's dependencies: when it builds them, from what, and when it fails.

import { chart, chartFolder } from "../../support/charts.ts";
import { folder } from "../../support/repo.ts";
import { packageChart } from "../../support/servers/chart_package.ts";
import { runTool } from "../../support/tools.ts";
import { agrees, fails, notPreviewed } from "./case.ts";

const near = (more) => ({ name: "lib", version: "1.0.0", repository: "file://../lib", ...more });
const LIBRARY = chart("lib", { "values.yaml": { exports: { data: { a: 1 } } } });

/** `helm dependency build` is not given Argo CD's certificates, but it is told if the chart's repository is insecure. */
const TRUSTING = { repository: { insecure: "true" } };

/** The chart `web`, with these dependencies and these files of its own. */
const web = (dependencies, own = {}, files = {}) => [{ path: "web" }, {
  files: { ...chart("web", own, { dependencies }), ...files },
}];

/** The same as a chart of apiVersion v1. */
const older = (dependencies, own = {}) => [{ path: "web" }, {
  files: chart("web", { "requirements.yaml": { dependencies }, ...own }, { apiVersion: "v1" }),
}];

export async function dependencyGroups(servers) {
  const { chartRepository, plainChartRepository, registry } = servers;
  const far = (more) => ({ name: "queue", version: "1.0.0", repository: chartRepository, ...more });
  const archive = async (name, version) => (await packageChart(chartFolder(name), version)).archive;
  const [oldQueue, stranger] = [await archive("queue", "0.9.0"), await archive("stranger")];

  /** The lock file that helm itself writes for some dependencies. */
  async function lockFor(dependencies, name = "Chart.lock") {
    const [, { files }] = name === "Chart.lock" ? web(dependencies) : older(dependencies);
    const scratch = folder({ ...LIBRARY, ...files });
    const env = { ...servers.env, HELM_CACHE_HOME: scratch.cache, HELM_CONFIG_HOME: scratch.cache };
    await runTool("helm", ["dependency", "update", "web"], { cwd: scratch.dir, env });
    return { [name]: scratch.read(`web/${name}`) };
  }
  const detailed = [
    far({ version: ">=1.0.0 <2.0.0", alias: "q", condition: "q.enabled,all", tags: ["a"], enabled: true }),
    near({ "import-values": ["data", { parent: "b", child: "exports.data" }] }),
  ];
  const plain = [far({ repository: plainChartRepository })];
  const [farLock, nearLock, rangeLock] = [
    await lockFor([far()]),
    await lockFor([near()]),
    await lockFor([near({ version: "*" })]),
  ];
  const outOfSync = /out of sync/;
  const missing = /missing in charts/;

  const building = {
    "dependency-near": agrees(...web([near()])),
    "dependency-far": agrees(...web([far()])),
    "dependency-plain-http": agrees(...web(plain)),
    "dependency-range": agrees(...web([far({ version: "^1.0.0" })])),
    "dependency-trailing-slash": agrees(...web([far({ repository: `${chartRepository}/` })])),
    "dependency-registry": { ...agrees(...web([far({ repository: registry, version: "1.1.0" })])), ...TRUSTING },
    "dependency-aliases": agrees(...web([far({ alias: "a" }), far({ alias: "b", version: "2.0.0" })])),
    "dependency-disabled": agrees(...web([far({ condition: "on" })], { "values.yaml": { on: false } })),
    "dependency-imports": agrees(...web(detailed)),
    "dependency-below": agrees(...web([near({ repository: "file://./sub/lib" })], chart("sub/lib"))),
    "dependency-of-dependency": agrees(...web([near()], {}, { ...chart("lib", {}, { dependencies: [far()] }) })),
    "dependency-with-subchart": agrees(...web([near()], {}, { "lib/charts/queue-0.9.0.tgz": oldQueue })),
    "dependency-own-ignore": agrees(...web([near()], {}, { "lib/.helmignore": "main.yaml\n" })),
    "dependency-parent-ignore": agrees(...web([near()], { ".helmignore": "main.yaml\n" })),
    "dependency-no-version": fails(/invalid version\/constraint/, ...web([far({ version: "" })])),
    "dependency-near-no-version": fails(/invalid version\/constraint/, ...web([near({ version: "" })])),
    "dependency-latest": fails(/invalid version\/constraint/, ...web([far({ version: "latest" })])),
    "dependency-unknown-version": fails(/can't get a valid version/, ...web([far({ version: "9.0.0" })])),
    "dependency-unknown-chart": fails(/chart not found/, ...web([far({ name: "none" })])),
    "dependency-near-other-version": fails(/can't get a valid version/, ...web([near({ version: "2.0.0" })])),
    "dependency-near-other-name": fails(missing, ...web([near({ name: "other" })])),
    "dependency-near-absent": fails(/not found/, ...web([near({ repository: "file://../none" })])),
    "dependency-no-repository": fails(/not found/, ...web([near({ repository: "" })])),
    "dependency-bare-name": fails(/no repository definition|protocol handler/, ...web([far({ repository: "stable" })])),
    "dependency-ignored-archives": fails(missing, ...web([far()], { ".helmignore": "*.tgz\n" })),
    "dependency-ignored-folder": fails(missing, ...web([near()], { ".helmignore": "charts/\n" })),
    "dependency-unknown-name": notPreviewed(...web([far({ repository: "@private" })])),
    "dependency-bucket": notPreviewed(...web([far({ repository: "gs://bucket/charts" })])),
    "dependency-older-chart": agrees(...older([far({ repository: plainChartRepository }), near()])),
  };
  const carrying = {
    "carried-archive": agrees(...web([far({ version: "0.9.0" })], { "charts/queue-0.9.0.tgz": oldQueue })),
    "carried-stale": agrees(...web([far()], { "charts/queue-0.9.0.tgz": oldQueue })),
    "carried-stale-alias": agrees(...web([far({ alias: "q" })], { "charts/queue-0.9.0.tgz": oldQueue })),
    "carried-other-file-name": agrees(...web([far()], { "charts/x.tgz": oldQueue })),
    "carried-misleading-name": agrees(...web([far()], { "charts/queue-1.0.0.tgz": stranger })),
    "carried-one-of-two": agrees(...web([far(), near()], { "charts/queue-0.9.0.tgz": oldQueue })),
    "carried-undeclared": agrees(...web([], { "charts/stranger-1.0.0.tgz": stranger })),
    "carried-undeclared-removed": agrees(...web([near()], { "charts/stranger-1.0.0.tgz": stranger })),
    "carried-folder-kept": agrees(...web([near()], chart("charts/stranger"))),
    "carried-folder-declared": agrees(...web([near(), { name: "inner", version: "1.x" }], chart("charts/inner"))),
    "carried-folder-other-version": fails(
      /does not satisfy/,
      ...web([near(), { name: "inner", version: "2.x" }], chart("charts/inner")),
    ),
    "carried-no-version": agrees(...web([{ name: "inner" }], chart("charts/inner"))),
    "carried-no-version-built": fails(
      /invalid version\/constraint/,
      ...web([near(), { name: "inner" }], chart("charts/inner")),
    ),
    "carried-unknown-name": agrees(...web([far({ repository: "@none" })], { "charts/queue-0.9.0.tgz": oldQueue })),
    "carried-ignored": fails(
      missing,
      ...web([far()], { ".helmignore": "*.tgz\n", "charts/queue-0.9.0.tgz": oldQueue }),
    ),
    "carried-underscore": agrees(...web([far()], { "charts/_queue-0.9.0.tgz": oldQueue })),
    "carried-damaged": fails(/error unpacking/, ...web([far()], { "charts/queue-1.0.0.tgz": "Not found" })),
    "carried-stray-file": fails(/error unpacking/, ...web([], { "charts/README.md": "# Charts" })),
  };
  const locking = {
    "lock-far": agrees(...web([far()], farLock)),
    "lock-near": agrees(...web([near()], nearLock)),
    "lock-every-field": agrees(...web(detailed, await lockFor(detailed))),
    "lock-registry": {
      ...agrees(...web([far({ repository: registry })], await lockFor([far({ repository: registry })]))),
      ...TRUSTING,
    },
    "lock-older-near": agrees(...older([near()], await lockFor([near()], "requirements.lock"))),
    "lock-bumped": fails(outOfSync, ...web([far({ version: "1.1.0" })], farLock)),
    "lock-widened": fails(outOfSync, ...web([far({ version: "^1.0.0" })], farLock)),
    "lock-added": fails(outOfSync, ...web([far(), near()], farLock)),
    "lock-new-condition": fails(outOfSync, ...web([near({ condition: "on" })], nearLock)),
    "lock-edited": fails(outOfSync, ...web([far()], { "Chart.lock": farLock["Chart.lock"].replace("1.0.0", "1.1.0") })),
    "lock-empty": agrees(...web([near()], { "Chart.lock": "" })),
    "lock-stale-unused": agrees(...web([far({ version: "0.9.0" })], { ...farLock, "charts/q.tgz": oldQueue })),
    "lock-ignored": agrees(...web([far({ version: "1.1.0" })], { ...farLock, ".helmignore": "*.lock\n" })),
    "lock-near-moved-on": fails(
      /can't get a valid version/,
      ...web([near({ version: "*" })], rangeLock, chart("lib", {}, { version: "1.1.0" })),
    ),
    "lock-plain-http": fails(/no repository definition/, ...web(plain, await lockFor(plain))),
    "lock-older-far": fails(/no repository definition/, ...older([far()], await lockFor([far()], "requirements.lock"))),
  };

  const registered = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "house", namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "repository" } },
    stringData: { type: "helm", name: "house", url: chartRepository },
  };
  const naming = {
    "dependency-at-name": agrees(...web([far({ repository: "@house" })])),
    "dependency-alias-name": agrees(...web([far({ repository: "alias:house" })])),
    "lock-at-name": agrees(...web([far({ repository: "@house" })], farLock)),
  };
  return [
    { files: LIBRARY, cases: { ...building, ...carrying, ...locking } },
    { deployed: [registered], cases: naming },
  ];
}
