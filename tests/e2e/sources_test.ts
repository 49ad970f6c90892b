// Holds nyl to the real Argo CD, case by case. To add a case, add a line to a table in sources/; case.ts has the forms.
// NYL_CASES=PATTERN runs only the cases whose names match.

import assert from "node:assert/strict";
import { concurrencyLimit } from "../../lib/base/concurrency.ts";
import { argoCdConfig } from "../support/sources.ts";
import { applicationGroups } from "./sources/applications.ts";
import { askingArgoCd, askNyl, comparable, createRepository } from "./sources/compare.ts";
import { dependencyGroups } from "./sources/dependencies.ts";
import { directoryGroups } from "./sources/directories.ts";
import { helmGroups } from "./sources/helm.ts";
import { kustomizeGroups } from "./sources/kustomize.ts";
import { startServers } from "./sources/servers.ts";
import { settingGroups } from "./sources/settings.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";

const TABLES = [directoryGroups, helmGroups, dependencyGroups, kustomizeGroups, applicationGroups, settingGroups];
const CHOSEN = new RegExp(Deno.env.get("NYL_CASES") ?? "");
const CASES_AT_ONCE = 4;

const brief = (answer) => JSON.stringify(answer).replace(/ --helm-api-versions [\w./]+/g, "").slice(0, 900);

function assertOutcome({ outcome, message }, theirs, ours, addedLabel) {
  const told = `Argo CD: ${brief(theirs)}\nnyl: ${brief(ours)}`;
  switch (outcome) {
    case "fails in both":
      return assert.ok(theirs.error && message.test(theirs.error) && ours.error, told);
    case "is not previewed":
      return assert.ok(ours.notPreviewed, told);
    case "is refused by nyl alone":
      return assert.ok(theirs.objects && ours.error, told);
    default:
      assert.ok(theirs.objects && ours.objects && (theirs.objects.length > 0) === (outcome === "agrees"), told);
      assert.deepEqual(comparable(ours.objects, addedLabel), comparable(theirs.objects, addedLabel));
  }
}

Deno.test("nyl makes of each Application what Argo CD makes of it", async (t) => {
  await using cluster = await startCluster();
  await using argo = await startArgoCd(cluster, { plugins: [await nylPlugin(cluster)], meter: false });
  await using servers = await startServers(argo);
  using askArgoCd = askingArgoCd(cluster, argo);
  const flags = ["--kube-version", (await cluster.api("/version")).gitVersion];
  const whenFree = concurrencyLimit(() => CASES_AT_ONCE);
  const groups = (await Promise.all(TABLES.map((table) => table(servers)))).flat();

  // Argo CD has one set of settings at a time, so the groups take turns.
  for (const { files = {}, settings, deployed = [], trackingLabel, cases } of groups) {
    const chosen = Object.entries(cases).filter(([name]) => CHOSEN.test(name));
    if (chosen.length === 0) continue;
    const configMap = { ...argoCdConfig(""), data: settings ?? {} };
    await cluster.apply([configMap, ...deployed]);

    const started = chosen.map(([name, it]) => {
      const answers = whenFree(() => {
        const { fleet, top } = createRepository(name, it, files, [...settings ? [configMap] : [], ...deployed]);
        return Promise.all([askArgoCd(name, top, it.repository), askNyl(name, fleet, flags, servers.env)]);
      });
      // A failure is reported by the case's own step.
      answers.catch(() => {});
      return { name, it, answers };
    });
    for (const { name, it, answers } of started) {
      const addedLabel = trackingLabel && { [trackingLabel]: name };
      await t.step({
        name: `${name} ${it.outcome}${it.why ? `: ${it.why}` : ""}`,
        fn: async () => assertOutcome(it, ...await answers, addedLabel),
        sanitizeOps: false,
        sanitizeResources: false,
      });
    }
  }
});
