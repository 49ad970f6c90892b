// What previews add to a directory source. tests/e2e/sources_test.ts holds each field's meaning to a real Argo CD.

import assert from "node:assert/strict";
import { configMap, folder, link } from "../../support/repo.ts";
import { fleetOf } from "../../support/sources.ts";

const findingsFor = async (files) =>
  (await fleetOf({ a: { path: "plain" } }, files).check()).findings.map((it) => `${it.severity} ${it.rule} ${it.file}`)
    .sort();

Deno.test("check warns of a manifest that Argo CD would pass over, or replace by a later copy", async () => {
  assert.deepEqual(
    await findingsFor({
      "plain/a.yaml": configMap("a", "copy: first"),
      "plain/b.yaml": configMap("a", "copy: last"),
      "plain/lost.yaml": configMap("lost").replace("kind:", "knid:"),
      "plain/values.yaml": "metadata: {}\n",
    }),
    ["warning defined-twice plain/b.yaml", "warning not-included plain/lost.yaml"],
  );
});

Deno.test("a link that leads out of the repository is an error", async () => {
  const outside = folder({ "a.yaml": configMap("outside") }).dir;
  assert.deepEqual(await findingsFor({ "plain/a.yaml": link(`${outside}/a.yaml`) }), ["error render plain/a.yaml"]);
});
