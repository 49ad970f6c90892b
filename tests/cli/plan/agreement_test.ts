// A plan renders an untouched Application only if a finding could depend on it. That must never change a result.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { chart, helmRuns } from "../../support/charts.ts";
import { changedFleet, changesOf } from "../../support/plans.ts";
import { samplesOf } from "../../support/property.ts";
import * as k from "../../support/syncs/objects.ts";
import { needs } from "../../support/tools.ts";

const { app, settings } = k;

const crd = (size) => {
  const openAPIV3Schema = { type: "object", properties: { size } };
  return k.crd({ spec: { versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }] } });
};
const widget = (size) => ({ apiVersion: "CASE.example.test/v1", kind: "Widget", metadata: { name: "a" }, size });
const elsewhere = k.destination({ server: "https://eu.invalid" });

/** What each folder may hold. Nearly every finding takes two Applications. */
const CHOICES = {
  apps: [{}, k.inProject, elsewhere, k.destination({ namespace: "" }), k.syncOptions("ServerSideApply=true")]
    .map((patch) => [app("web", patch), app("mail", k.inProject), app("crds"), app("projects")]),
  web: [[settings()], [settings(k.debug)], [settings(), widget(1)], [settings(), widget("one")], [
    settings({ datum: 1 }),
  ]],
  mail: [[k.service()], [k.service(), settings()], [k.service(), k.clusterRole()], [
    k.service(k.inNamespace("default")),
  ]],
  crds: [[crd({ type: "integer" })], [crd({ type: "string" })], [crd({ type: "integer", maximum: 0 })]],
  projects: [{}, { sourceRepos: [] }, { namespaceResourceBlacklist: [{ group: "", kind: "Service" }] }].map((
    it,
  ) => [k.project(it)]),
};

const state = fc.record(
  Object.fromEntries(Object.entries(CHOICES).map(([name, all]) => [name, fc.constantFrom(...all)])),
);
const changes = fc.tuple(state, state, fc.subarray(Object.keys(CHOICES), { minLength: 1, maxLength: 2 }));

/** The rules that only a plan has. */
const NEED_A_BASE = ["still-referenced", "unknown-namespace", "missing-reference", "immutable-field", "deletes-data"];
const linesOf = (findings) =>
  findings.filter(({ rule }) => !NEED_A_BASE.includes(rule)).map(({ application, message }) =>
    `${application}: ${message}`
  );
const withoutLines = (line) => line.replace(/:\d+/g, "");

Deno.test("a plan has the findings that a full check has at the head alone, and the changes of a diff", async () => {
  let found = 0;
  for (const [base, other, folders] of await samplesOf(changes, 40)) {
    const fleet = changedFleet(base);
    const ofBase = linesOf((await fleet.check()).findings).map(withoutLines);
    fleet.change(Object.fromEntries(folders.map((name) => [name, other[name]])));
    const [check, diff, plan] = await Promise.all([fleet.check(), fleet.diff(), fleet.plan()]);
    const brought = linesOf(check.findings).filter((line) => !ofBase.includes(withoutLines(line)));
    // The same slip may be a warning at the base, and an error under another way to apply.
    const planned = linesOf([...plan.blockers, ...plan.remarks]).filter((line) => !ofBase.includes(withoutLines(line)));
    assert.deepEqual(planned.sort(), brought.sort(), JSON.stringify({ base, other, folders }));
    const diffsOf = (review) => changesOf(review).map(({ action, kind, name, diff }) => [action, kind, name, diff]);
    assert.deepEqual(diffsOf(plan), diffsOf(diff));
    found += brought.length;
  }
  assert.ok(found >= 10, `only ${found} findings were compared`);
});

Deno.test(
  "an edited value renders only its own Application, and a new object the rest of its cluster",
  needs("helm"),
  async () => {
    const release = (name, valuesObject, ...patches) =>
      app("chart", k.named(name), { spec: { source: { helm: { valuesObject } } } }, ...patches);
    const others = [release("near", {}), release("far", {}, elsewhere)];
    const extra = "{{ if .Values.extra }}\napiVersion: v1\nkind: Secret\nmetadata: {name: extra}\n{{ end }}\n";
    const fleet = changedFleet({
      apps: [release("web", { a: 1 }), ...others],
      ...chart("chart", {
        "templates/extra.yaml": extra,
        "templates/pods.yaml": k.deployment(k.named("{{ .Release.Name }}")),
      }),
    });
    const renderedFor = async (values) =>
      [...new Set(helmRuns(await fleet.change({ apps: [release("web", values), ...others] }).plan("-v", "--no-cache")))]
        .sort();
    assert.deepEqual(await renderedFor({ a: 2 }), ["web"]);
    assert.deepEqual(await renderedFor({ extra: true }), ["near", "web"]);
  },
);
