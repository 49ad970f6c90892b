import { cpSync } from "node:fs";
import { projectRoot } from "./nyl.ts";
import { repo } from "./repo.ts";

/** The example monorepo as a checkout of the repository that it names, so that nothing is fetched. */
export function exampleCheckout() {
  const checkout = repo({}, "https://git.example.com/platform/fleet.git");
  cpSync(`${projectRoot}/examples/monorepo`, checkout.dir, { recursive: true });
  checkout.commit();
  return checkout;
}
