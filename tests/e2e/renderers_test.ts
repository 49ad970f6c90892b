// Holds plugins, Jsonnet and OCI images to the real Argo CD. Every plugin runs there as a sidecar.

import assert from "node:assert/strict";
import { concurrencyLimit } from "../../lib/base/concurrency.ts";
import { declaring } from "../support/plugins.ts";
import { folder, yaml } from "../support/repo.ts";
import { startChartRepository } from "../support/servers/chart_repository.ts";
import { startOciRegistry } from "../support/servers/oci_registry.ts";
import { chartFolder } from "../support/charts.ts";
import { toolPath } from "../support/tools.ts";
import { imageCases } from "./renderers/images.ts";
import { JSONNET_CASES } from "./renderers/jsonnet.ts";
import { DECLARED, GIVEN, pluginCases, TABLED } from "./renderers/plugins.ts";
import { askingArgoCd, askNyl, comparable, createRepository } from "./sources/compare.ts";
import { PROBE } from "./sources/servers.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";

const CHOSEN = new RegExp(Deno.env.get("NYL_CASES") ?? "");

/** The sidecars' PATH. In it, argocd-vault-plugin is a script that passes manifests on, since no case has a placeholder. */
function sidecarPath() {
  const script = '#!/bin/sh\nfor last; do :; done\nif [ "$last" = - ]; then cat; exit; fi\n' +
    'find "$last" -name "*.yaml" | while read -r file; do cat "$file"; echo ---; done\n';
  const { dir } = folder({ "argocd-vault-plugin": script });
  Deno.chmodSync(`${dir}/argocd-vault-plugin`, 0o755);
  return `${dir}:${toolPath}`;
}

Deno.test("nyl makes of plugins, Jsonnet and images what Argo CD makes of them", async (t) => {
  await using cluster = await startCluster();
  const path = sidecarPath();
  const plugins = [...DECLARED, ...TABLED, ...GIVEN].map((it) => ({ config: yaml(it), path }));
  await using argo = await startArgoCd(cluster, { plugins, meter: false });
  await using registry = await startOciRegistry();
  await using charts = await startChartRepository([chartFolder("queue"), chartFolder("probe", PROBE)], { tls: false });
  await charts.publish(chartFolder("queue"), "1.1.0");
  argo.trust("tls", "127.0.0.1", Deno.readTextFileSync(registry.caFile));
  using askArgoCd = askingArgoCd(cluster, argo);

  const given = folder({ "plugins.yaml": GIVEN });
  const flags = ["--kube-version", (await cluster.api("/version")).gitVersion, "--plugin", `${given.dir}/plugins.yaml`];
  const cases = { ...pluginCases(charts.url), ...JSONNET_CASES, ...await imageCases(registry) };
  const whenFree = concurrencyLimit(() => 4);
  const started = Object.entries(cases).filter(([name]) => CHOSEN.test(name)).map(([name, it]) => {
    const answers = whenFree(() => {
      const { fleet, top } = createRepository(name, it, {}, [declaring(...DECLARED, ...TABLED)]);
      return Promise.all([askArgoCd(name, top), askNyl(name, fleet, flags, registry.env)]);
    });
    // A failure is reported by the case's own step.
    answers.catch(() => {});
    return { name, it, answers };
  });

  for (const { name, it, answers } of started) {
    const fn = async () => {
      const [theirs, ours] = await answers;
      const told = `Argo CD: ${JSON.stringify(theirs).slice(0, 900)}\nnyl: ${JSON.stringify(ours).slice(0, 900)}`;
      if (it.outcome === "fails in both") return assert.ok(it.message.test(theirs.error) && ours.error, told);
      assert.ok(theirs.objects?.length > 0 && ours.objects, told);
      assert.deepEqual(comparable(ours.objects), comparable(theirs.objects));
    };
    await t.step({ name: `${name} ${it.outcome}`, fn, sanitizeOps: false, sanitizeResources: false });
  }
});
