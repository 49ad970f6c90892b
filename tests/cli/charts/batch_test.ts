import assert from "node:assert/strict";
import { chart, helmChart, helmRuns, reporting } from "../../support/charts.ts";
import { fleet, ROOT } from "../../support/fleet.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall } from "../../support/programs.ts";
import { release } from "../../support/repo.ts";
import { fleetOf } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const NAMES = Array.from({ length: 24 }, (_, index) => `app-${index}`);
const REQUIRING = { "templates/main.yaml": reporting('size: "{{ required "give a size" .Values.size }}"') };

/** Ordinary Applications of one chart. Each is given its number as a size, but for the one named `broken`. */
function sharingFleet(files = REQUIRING, broken = undefined) {
  const sourceOf = (name, size) => ({ path: "web", helm: { valuesObject: name === broken ? {} : { size } } });
  return fleetOf(Object.fromEntries(NAMES.map((name, index) => [name, sourceOf(name, index)])), chart("web", files));
}

const EDIT = { "web/templates/main.yaml": reporting('size: "{{ .Values.size }}0"') };

Deno.test("diff renders the releases of one chart together, and shows each its own change", needs("helm"), async () => {
  const sharing = sharingFleet().write(EDIT);
  const result = await sharing.run("diff", "--base", "HEAD", "-o", "json", "-v");
  const { sections } = JSON.parse(succeeded(result)).clusters[0];
  assert.deepEqual(
    sections.map(({ title, changes: [{ diff }] }) => [title, ...diff.match(/(?<=^[-+] +size: ")\d+/gm)]).sort(),
    NAMES.map((name, index) => [name, `${index}`, `${index}0`]).sort(),
  );
  assert.ok(helmRuns(result).length < NAMES.length, result.stderr);
});

Deno.test("the HelmCharts of nyl's own releases share a batch too", needs("helm"), async () => {
  const releaseOf = (name, size) => [release(name), helmChart(name, "/web", { values: { size } })];
  const releases = NAMES.map((name, index) => [`apps/${name}/release.yaml`, releaseOf(name, index)]);
  const result = await fleet({ ...Object.fromEntries(releases), ...chart("web", REQUIRING) }).run("check", "-v");
  succeeded(result);
  assert.ok(helmRuns(result).length < NAMES.length / 2, result.stderr);
});

Deno.test("a release that breaks a batch gets helm's own message, and the others pass", needs("helm"), async () => {
  const { findings, applications } = await sharingFleet(REQUIRING, "app-17").check();
  assert.deepEqual(findings.map(({ application }) => application), ["app-17"]);
  assert.match(findings[0].message, /execution error at \(web\/templates\/main\.yaml:6:\d+\): give a size/);
  assert.equal(applications, NAMES.length - 1);
});

Deno.test("a batch whose sample differs from helm alone is not used", needs("helm"), async () => {
  const lying = 'case "$*" in *batch.tgz) PATH=${PATH#*:} helm "$@" | sed "s/size:/wrong:/"; exit;; esac';
  const sharing = sharingFleet().write(EDIT);
  const result = await sharing.nyl(["diff", "--base", "HEAD", "-v"], { env: beforeEachCall("helm", lying) });
  assert.doesNotMatch(succeeded(result), /wrong/);
  assert.match(result.stderr, /its sample differs/);
  assert.equal(helmRuns(result).length, 2 * NAMES.length);
});

Deno.test("what a batch printed serves the next check, and never an export", needs("helm"), async () => {
  const sharing = sharingFleet();
  const samples = helmRuns(await sharing.run("check", "-v"));
  assert.ok(samples.length < NAMES.length / 2);
  assert.deepEqual(helmRuns(await sharing.run("check", "-v")), []);
  const exported = await sharing.run("export", "--out", `${tempDir()}/out`, "-v");
  succeeded(exported);
  assert.deepEqual([...samples, ...helmRuns(exported)].sort(), NAMES.toSorted());
});

Deno.test("check finds a random field that only a release after the sample has", needs("helm"), async () => {
  const random = reporting('size: "{{ if eq .Release.Name "app-9" }}{{ randAlphaNum 20 }}{{ end }}"');
  const { findings } = await sharingFleet({ "templates/main.yaml": random }).check();
  assert.deepEqual(findings.map(({ rule, application }) => [rule, application]), [["unstable", "app-9"]]);
});

Deno.test("a long run tells the log of a CI job how many Applications are done", needs("helm"), async () => {
  const slow = beforeEachCall("helm", 'case "$*" in *batch.tgz) sleep 10;; esac');
  const run = (env) => sharingFleet().nyl(["check", ROOT], { env: { ...slow, ...env } });
  const [inCi, elsewhere] = await Promise.all([run({ CI: "true" }), run({})]);
  assert.match(inCi.stderr, /^Checked \d+ of \d+ Applications\n/);
  assert.equal(elsewhere.stderr, "");
});
