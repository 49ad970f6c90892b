// One run through each part of the program. It is all that a binary under emulation has time for.
import assert from "node:assert/strict";
import { exampleCheckout } from "../../support/example.ts";
import { failed, nyl, succeeded } from "../../support/nyl.ts";
import { names } from "../../support/repo.ts";

Deno.test("it knows its version", async () => {
  assert.match(succeeded(await nyl(["--version"])), /^nyl \d+\.\d+\.\d+\n$/);
});

Deno.test("it generates the example's Applications", async () => {
  const applications = await exampleCheckout().render("bootstrap/apps.yaml", { args: ["-p", "production"] });
  assert.deepEqual(names(applications), ["checkout", "reports", "storefront", "priorities"]);
});

Deno.test("it renders a templated release as the plugin", async () => {
  const env = {
    ARGOCD_APP_SOURCE_PATH: "apps/storefront",
    ARGOCD_ENV_NYL_CMP_TEMPLATE_INPUT: "release.yaml",
    ARGOCD_ENV_NYL_CLUSTER: "edge",
  };
  assert.match(succeeded(await exampleCheckout().nyl(["cmp"], { cwd: "apps/storefront", env })), /CLUSTER: "edge"/);
});

Deno.test("it compares the fleet with a commit", async () => {
  const it = exampleCheckout().write({ "apps/checkout": null });
  assert.match(succeeded(await it.nyl(["diff", "bootstrap/apps.yaml", "--base", "HEAD"])), /== checkout \(removed\)/);
});

Deno.test("it reports a fault in a loop, and prints nothing else", async () => {
  failed(
    await nyl(["render", "-"], { stdin: "{% for it in [1] %}{{ ti }}{% endfor %}" }),
    "<stdin>:1: ti is undefined",
  );
});
