import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as v from "valibot";
import { adjustableApplication } from "../../lib/argocd/application_schema.ts";
import { merge, valueAt, withValueAt } from "../../lib/base/data.ts";
import { applyOverride } from "../../lib/controllers/application_generator/override.ts";
import {
  compilePolicy,
  formatFieldPath,
  splitFieldPath,
} from "../../lib/controllers/application_generator/override_policy.ts";
import { forAll, textOf } from "../support/property.ts";

const FIXED = "kind status operation metadata.name spec.project spec.source spec.sources spec.destination".split(" ");
const OPEN = [
  ..."labels labels.team finalizers".split(" ").map((it) => `metadata.${it}`),
  ..."automated automated.prune automated.selfHeal syncOptions retry".split(" ").map((it) => `spec.syncPolicy.${it}`),
  "spec.syncPolicy",
  "spec.revisionHistoryLimit",
];
const application = {
  kind: "Application",
  metadata: { name: "web", labels: { team: "a" } },
  spec: {
    project: "p",
    source: { path: "apps" },
    destination: { name: "eu" },
    syncPolicy: { automated: { prune: true }, syncOptions: ["A=1"] },
  },
};

const field = fc.tuple(
  fc.constantFrom(...FIXED, ...OPEN, ...OPEN, "spec", "metadata", "spec.source.path", "spec.__proto__.project"),
  fc.constantFrom("", "", "+"),
  fc.constantFrom(null, false, 1, "b", {}, [], ["A=2"], { prune: false }),
).map(([path, plus, value]) => withValueAt({}, path.replace(/\w+$/, `${plus}$&`).split("."), value));
const override = fc.array(field, { maxLength: 8, size: "max" }).map((fields) => fields.reduce(merge, {}));
const paths = fc.subarray(OPEN);

const apply = (fields, policy) => applyOverride(application, fields, compilePolicy(policy));
const at = (object, path) => valueAt(object, path.split("."));
const withoutInfo = (object) => withValueAt(object, ["spec", "info"], undefined);

Deno.test("no override changes a fixed or denied field, or the Application that it was given", async () => {
  const before = structuredClone(application);
  await forAll(override, fc.subarray(OPEN, { maxLength: 2 }), (fields, deniedPaths) => {
    const result = apply(fields, { allowedPaths: ["**"], deniedPaths }).application;
    for (const path of [...FIXED, ...deniedPaths]) assert.deepEqual(at(result, path), at(before, path), path);
    assert.deepEqual(application, before);
  });
});

Deno.test("an override changes nothing but what is allowed", async () => {
  await forAll(override, paths, (fields, allowed) => {
    const result = apply(fields, { allowedPaths: allowed.map((path) => `${path}.**`) }).application;
    const isRelated = (a, b) => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
    for (const path of OPEN.filter((path) => !allowed.some((it) => isRelated(path, it)))) {
      assert.deepEqual(at(result, path), at(application, path), path);
    }
  });
});

Deno.test("the result has Argo CD's types, and a warning exactly if something was ignored", async () => {
  await forAll(override, (fields) => {
    const { application: result, verdicts } = apply(fields, { allowedPaths: ["**"] });
    const adjustable = FIXED.reduce((rest, path) => withValueAt(rest, path.split("."), undefined), result);
    assert.ok(v.is(adjustableApplication, adjustable));
    assert.equal("info" in result.spec, verdicts.some(({ verdict }) => verdict !== "applied"));
    if (verdicts.every(({ verdict }) => verdict !== "applied")) assert.deepEqual(withoutInfo(result), application);
  });
});

Deno.test("a field's path, as a warning shows it, reads back as the same segments", async () => {
  const segment = textOf([...'a+-./"\\ \n*é'], { minLength: 1 });
  await forAll(fc.array(segment, { minLength: 1 }), (it) => assert.deepEqual(splitFieldPath(formatFieldPath(it)), it));
  assert.throws(() => splitFieldPath('a."b'), /quote that is not closed/);
});
