// Holds `nyl plan` to the table that tests/e2e/plan_test.ts holds to the real Argo CD.
import { SYNC_CASES } from "../../support/syncs/cases.ts";
import { assertPlanned, checkoutOf } from "../../support/syncs/checkout.ts";

for (const syncCase of SYNC_CASES) {
  Deno.test(`a plan foresees the sync of ${syncCase.title}`, async () => {
    const checkout = checkoutOf(syncCase);
    checkout.commitHead();
    await assertPlanned(syncCase, checkout);
  });
}
