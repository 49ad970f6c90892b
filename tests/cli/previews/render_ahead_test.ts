// While a walk waits for a slow chart, a command that needs every Application renders the others.

import assert from "node:assert/strict";
import { readExport } from "../../support/fleet.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall } from "../../support/programs.ts";
import { configMap, repo } from "../../support/repo.ts";
import { application, argoCdConfig } from "../../support/sources.ts";
import { needs, needsAll, needsTwoCores } from "../../support/tools.ts";

const machine = needsAll(needs("helm", "kustomize"), needsTwoCores);

/**
 * Exports a kustomization beside a chart that deploys Argo CD's settings. helm fails unless kustomize has begun to build
 * while it waited.
 */
async function exportWithSlowSettings(buildOptions) {
  const it = repo({
    "apps/argocd.yaml": application("argocd", { path: "argocd" }, { namespace: "argocd" }),
    "apps/web.yaml": application("web", { path: "web" }),
    "argocd/Chart.yaml": "apiVersion: v2\nname: argocd\nversion: 1.0.0\n",
    "argocd/templates/settings.yaml": argoCdConfig(buildOptions),
    "web/kustomization.yaml": { resources: ["a.yaml"] },
    "web/a.yaml": configMap("web"),
  });
  it.commit();
  const [builds, out] = [`${tempDir()}/builds`, `${tempDir()}/out`];
  const waiting = `n=0; until [ -e ${builds} ]; do [ $((n += 1)) -lt 1000 ] || exit 1; sleep 0.02; done`;
  const counting = beforeEachCall("kustomize", `[ "$1" != build ] || echo build >> ${builds}`);
  const env = beforeEachCall("helm", `[ "$1" != template ] || { ${waiting}; }`, counting);
  succeeded(await it.nyl(["export", "apps", "--out", out], { env }));
  return { web: readExport(out).web[0], builds: Deno.readTextFileSync(builds).trim().split("\n").length };
}

Deno.test("an Application that was rendered ahead is not rendered again", machine, async () => {
  const { web, builds } = await exportWithSlowSettings("");
  assert.deepEqual([web.metadata.name, web.metadata.labels, builds], ["web", undefined, 1]);
});

Deno.test("what was rendered ahead is dropped if Argo CD's settings turn out to change it", machine, async () => {
  const { web, builds } = await exportWithSlowSettings("--enable-managedby-label");
  assert.match(web.metadata.labels["app.kubernetes.io/managed-by"], /^kustomize/);
  assert.equal(builds, 2);
});
