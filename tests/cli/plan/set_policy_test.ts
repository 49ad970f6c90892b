import assert from "node:assert/strict";
import { changedFleet, effectsOf, rulesOf } from "../../support/plans.ts";
import { applicationSet, claim, settings } from "../../support/syncs/objects.ts";

const FOLDERS = { web: [claim()], other: [settings()] };

const controller = (policy, mayOverride) =>
  `[argocd.settings]\n"applicationsetcontroller.policy" = "${policy}"\n` +
  (mayOverride ? '"applicationsetcontroller.enable.policy.override" = "true"\n' : "");

Deno.test("the controller's policy beats a set's, unless it lets sets override it", async () => {
  async function blockersOf(applicationsSync, toml) {
    const set = (...folders) => ({ apps: [applicationSet(folders, { applicationsSync })] });
    const fleet = changedFleet({ ...FOLDERS, ...set("web", "other"), "nyl.toml": toml }, set("other"));
    return rulesOf((await fleet.plan()).blockers);
  }
  assert.deepEqual(await blockersOf("create-update", ""), []);
  assert.deepEqual(await blockersOf("create-update", controller("sync")), ["deletes-data"]);
  assert.deepEqual(await blockersOf("create-update", controller("sync", true)), []);
  assert.deepEqual(await blockersOf(undefined, controller("create-update")), []);
  assert.deepEqual(await blockersOf("sync", controller("create-update", true)), ["deletes-data"]);
});

Deno.test("a set that does not update its Applications is not planned as if it did", async () => {
  for (const applicationsSync of ["create-only", "create-delete"]) {
    const set = applicationSet(["web"], { applicationsSync });
    const moved = structuredClone(set);
    moved.spec.template.spec.source.path = "other";
    const plan = await changedFleet({ ...FOLDERS, apps: [set] }, { apps: [moved] }).plan();
    assert.deepEqual([plan.verdict, plan.blockers], ["blocked", []]);
    assert.deepEqual(effectsOf(plan), ["ApplicationSet set: update"]);
    const { reason } = plan.clusters[0].sections.find(({ title }) => title === "web");
    assert.match(reason, new RegExp(`has the policy ${applicationsSync}, so the Application does not get its new`));
  }
});
