// The real API server is the judge of what `check` says about schemas.

import assert from "node:assert/strict";
import table from "../../lib/schema/kubernetes.json" with { type: "json" };
import { parseYaml } from "../../lib/manifest/parse_yaml.ts";
import { fleet } from "../support/fleet.ts";
import { projectRoot } from "../support/nyl.ts";
import { release } from "../support/repo.ts";
import { WIDGET_CRD } from "../support/crds.ts";
import { startCluster } from "./support/cluster.ts";
import { breaksSchema, mutantsOf, refusalsOf } from "./support/mutations.ts";

Deno.test("check has no error that the server lacks, and finds each unknown field and wrong type", async () => {
  await using cluster = await startCluster();
  assert.equal(`v${table.version}`, (await cluster.api("/version")).gitVersion, "Run scripts/schemas.ts.");
  await cluster.apply([WIDGET_CRD]);
  await cluster.waitFor("the CRD", () => cluster.list("widgets"));

  const text = Deno.readTextFileSync(`${projectRoot}/tests/fixtures/sound_objects.yaml`);
  const sound = text.split("\n---\n").map((document) => parseYaml(document).value);
  const mutants = [...sound.map((object) => ({ object, change: "none" })), ...await mutantsOf(sound, 400)];
  const objects = mutants.map(({ object }, index) => ({
    ...object,
    metadata: { ...object.metadata, name: `m${index}` },
  }));
  const it = fleet({
    "apps/all.yaml": [release("all", { namespace: "default" }), WIDGET_CRD, ...objects.map((it) => JSON.stringify(it))],
  });
  const [{ findings }, refusals] = await Promise.all([it.check(), refusalsOf(cluster, objects)]);

  assert.deepEqual(refusals.slice(0, sound.length).filter(Boolean), []);
  assert.ok(refusals.filter(breaksSchema).length > 100 && refusals.filter((it) => it === "").length > 50);
  const disagreements = mutants.flatMap(({ object, change }, index) => {
    const found = findings.filter(({ message }) => message.startsWith(`${object.kind} m${index}: `));
    const rules = ["invalid-field", ...refusals[index].includes("unknown field") ? ["unknown-field"] : []];
    const agrees = refusals[index] === ""
      ? found.length === 0
      : !breaksSchema(refusals[index]) || found.some(({ rule }) => rules.includes(rule));
    return agrees ? [] : [{ kind: object.kind, change, refusal: refusals[index], found }];
  });
  assert.deepEqual(disagreements, []);
});
