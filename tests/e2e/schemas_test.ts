/**
 * The real API server is the judge of what nyl says that it will refuse. For a longer run, on manifests of your own:
 *
 *     NYL_MANIFESTS=FOLDER NYL_MUTATIONS=2000 NYL_SEED=7 deno task test:e2e tests/e2e/schemas_test.ts
 */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { definedKind, groupOf } from "../../lib/manifest/identity.ts";
import { CASES, MANIFESTS, objectsIn, QUEUE_CRD } from "../support/api_server_cases.ts";
import { WIDGET_CRD } from "../support/crds.ts";
import { projectRoot } from "../support/nyl.ts";
import { applierFor } from "./support/applier.ts";
import { startCluster } from "./support/cluster.ts";
import { mutantsOf } from "./support/mutations.ts";
import { deploy, tryOnServer, withPredictions } from "./support/trials.ts";

const objectsUnder = (dir) => readdirSync(dir).sort().flatMap((name) => objectsIn(join(dir, name)));

/** A CRD is installed if there are objects of its kind, and else is a manifest like any other. */
async function outcomesOf(objects, mutate) {
  const kinds = new Set(objects.map(({ apiVersion, kind }) => `${groupOf(apiVersion)}/${kind}`));
  const crds = objects.filter((object) => kinds.has(definedKind(object)));
  return await withPredictions(await tryOnServer(objects.filter((it) => !crds.includes(it)), crds, mutate), crds);
}

const brief = ({ object, change, mode, operation, refusal, errors }) =>
  `${operation} ${object.kind} ${object.metadata.name}, ${mode}: ${change}: ${
    errors[0]?.message ?? refusal.slice(-300)
  }`;

Deno.test("nyl foresees 95% of the server's refusals of mutated manifests, and raises no false error", async () => {
  const { NYL_MANIFESTS, NYL_MUTATIONS = "300", NYL_SEED = "1" } = Deno.env.toObject();
  const objects = NYL_MANIFESTS ? objectsUnder(NYL_MANIFESTS) : [
    WIDGET_CRD,
    ...objectsIn(`${projectRoot}/tests/fixtures/sound_objects.yaml`),
    ...MANIFESTS,
  ];
  const outcomes = await outcomesOf(objects, (sound) => mutantsOf(sound, Number(NYL_MUTATIONS), Number(NYL_SEED)));
  const mutated = outcomes.filter(({ change }) => change !== "none");
  const refused = mutated.filter(({ refusal }) => refusal !== "");
  const missed = refused.filter(({ errors }) => errors.length === 0);
  const kinds = new Set(mutated.map(({ object }) => object.kind)).size;
  console.log(`${kinds} kinds, ${mutated.length} trials, ${refused.length} refusals, ${missed.length} of them missed`);

  assert.deepEqual(outcomes.filter(({ refusal, errors }) => refusal === "" && errors.length > 0).map(brief), []);
  assert.ok(kinds >= 20 && refused.length > mutated.length / 4 && refused.length < mutated.length * 3 / 4);
  assert.ok(missed.length <= refused.length * 0.05, missed.map(brief).join("\n"));
  const unsound = outcomes.filter(({ change, mode, refusal }) =>
    change === "none" && mode === "client-side" && refusal
  );
  if (!NYL_MANIFESTS) assert.deepEqual(unsound.map(brief), []);
});

Deno.test("the server refuses each known change for which nyl has an error, and no other", async () => {
  await using cluster = await startCluster();
  using applier = applierFor(cluster);
  await cluster.apply([QUEUE_CRD]);
  await cluster.waitFor("the CRD", () => cluster.list("queues"));
  const disagreements = [];
  for (const [index, { base, head, mode, expected }] of CASES.entries()) {
    const namespace = `case-${index}`;
    const placed = (object) => ({ ...object, metadata: { ...object.metadata, namespace } });
    await applier.apply(
      [{ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } }],
      "server-side",
      "for real",
    );
    if (base) assert.equal((await deploy(applier, [placed(base)], mode === "replace" ? "client-side" : mode)).size, 1);
    if (base?.kind === "CustomResourceDefinition") await cluster.waitFor("the CRD", () => cluster.list("gadgets"));

    const verb = {
      "client-side": ["apply"],
      "server-side": ["apply", "--server-side", "--field-manager=argocd-controller"],
      "replace": [base ? "replace" : "create"],
    }[mode];
    const refusal = await cluster.kubectl(
      [...verb, "--validate=false", "--dry-run=server", "-f", "-"],
      JSON.stringify(placed(head)),
    )
      .then(() => "", (error) => error.message.slice(-300));
    if ((refusal !== "") !== (expected?.source.startsWith("^error") ?? false)) {
      disagreements.push({ index, kind: head.kind, mode, expected, refusal });
    }
  }
  assert.deepEqual(disagreements, []);
});
