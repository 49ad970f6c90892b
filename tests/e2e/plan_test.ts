// The sync cases run side by side in one Argo CD: first all the bases, then all the heads.
import assert from "node:assert/strict";
import { SYNC_CASES } from "../support/syncs/cases.ts";
import { assertPlanned, checkoutOf, expectedEffects } from "../support/syncs/checkout.ts";
import { startArgoCd } from "./support/argocd.ts";
import { argoCdSettings } from "./support/argocd_objects.ts";
import { startCluster } from "./support/cluster.ts";
import { failureOf, lostData, observedEffects, snapshot } from "./support/sync_outcomes.ts";
import { confirmDeletions, settle, startOtherControllers } from "./support/syncing.ts";

for (const [tracking, cases] of Map.groupBy(SYNC_CASES, ({ tracking }) => tracking)) {
  Deno.test(`a plan's verdict and effects are what happens in Argo CD, which tracks by ${tracking}`, async (t) => {
    await using cluster = await startCluster();
    await using _argo = await startArgoCd(cluster);
    const [argoCdConfig] = argoCdSettings();
    await cluster.apply([{ ...argoCdConfig, data: { "application.resourceTrackingMethod": tracking } }]);
    startOtherControllers(cluster);
    const checkouts = cases.map(checkoutOf);

    await cluster.apply(checkouts.map(({ root }) => root));
    await settle(cluster);
    const base = await snapshot(cluster);

    for (const checkout of checkouts) checkout.commitHead();
    await settle(cluster);
    const unconfirmed = await snapshot(cluster);
    await confirmDeletions(cluster);
    const head = await snapshot(cluster);

    for (const [index, syncCase] of cases.entries()) {
      const { id, title, fails, losesData = false } = syncCase;
      await t.step(title, async () => {
        assert.equal(failureOf(base, id), undefined);
        const failure = failureOf(head, id);
        assert.equal(failure !== undefined, fails !== undefined, failure ?? "the sync succeeded");
        if (!fails) {
          const expected = expectedEffects(syncCase);
          // An object that is kept is one that nothing happened to, which the cluster cannot show.
          assert.deepEqual(observedEffects(base, head, id), expected.filter((it) => !it.endsWith(": keep")));
          assert.equal(lostData(base, unconfirmed, id), losesData);
        }
        await assertPlanned(syncCase, checkouts[index]);
      });
    }
  });
}
