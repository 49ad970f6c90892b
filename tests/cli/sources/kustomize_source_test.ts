// What previews add to a Kustomize source. tests/e2e/sources_test.ts holds each field's meaning to a real Argo CD.

import assert from "node:assert/strict";
import { ROOT } from "../../support/fleet.ts";
import { succeeded } from "../../support/nyl.ts";
import { repo, REPO_URL } from "../../support/repo.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { annotating, applications, deployment, fleetOf, setting } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const test = (name, work, ...programs) => Deno.test(name, needs("kustomize", ...programs), work);
const BASE = { "base/kustomization.yaml": { resources: ["web.yaml"] }, "base/web.yaml": deployment("web") };

test("the inputs are what the kustomization and the source's own fields name, and the checkout is never edited", async () => {
  const checkout = fleetOf({
    a: {
      path: "base",
      kustomize: { namePrefix: "a-", components: ["../one", "../later"], ignoreMissingComponents: true },
    },
    b: {
      path: "base",
      kustomize: { namePrefix: "b-", patches: [{ path: "more.json", target: { kind: "Deployment" } }] },
    },
  }, { ...BASE, "base/more.json": setting("/spec/paused", true), "one/kustomization.yaml": annotating("one") });
  assert.deepEqual(await checkout.affected("base/web.yaml"), ["a", "b"]);
  assert.deepEqual(await checkout.affected("later/kustomization.yaml"), ["a"]);
  assert.deepEqual(await checkout.affected("base/more.json", "base/.argocd-source-b.yaml"), ["b"]);
  assert.deepEqual(await checkout.affected("base/README.md", "one/README.md"), []);
  assert.deepEqual((await checkout.check()).findings, []);
  assert.equal(checkout.git("status", "--porcelain"), "");
});

test("a plugin or a remote base that cannot be had is not previewed, and a missing file is an error", async () => {
  const { findings } = await fleetOf({ a: { path: "plugin" }, b: { path: "remote" }, c: { path: "missing" } }, {
    "plugin/kustomization.yaml": { generators: ["maker.yaml"] },
    "plugin/maker.yaml": { apiVersion: "example.test/v1", kind: "Maker", metadata: { name: "a" } },
    "remote/kustomization.yaml": { resources: ["https://git.invalid/ops.git/base?ref=v1"] },
    "missing/kustomization.yaml": { resources: ["no.yaml"] },
  }).check("--offline");
  const about = (text) => findings.find(({ message }) => message.includes(text))?.severity;
  assert.deepEqual(["Maker", "ops.git", "no.yaml"].map(about), ["warning", "warning", "error"]);
});

test("a remote base whose repository lacks the folder is an error", async () => {
  const ops = repo({ "other/kustomization.yaml": {} }, null);
  ops.commit();
  await using git = await startGitServer(ops.dir, { tls: false });
  const checkout = fleetOf({ a: { path: "k" } }, { "k/kustomization.yaml": { resources: [`${git.repoUrl}/gone`] } });
  const [{ severity, message }] = (await checkout.check()).findings;
  assert.deepEqual([severity, message], ["error", `in ${git.repoUrl}: "gone" does not exist`]);
});

test("a base that a kustomization takes from this repository by URL is previewed as it is now", async () => {
  const checkout = fleetOf({ a: { path: "k" } }, {
    ...BASE,
    "k/kustomization.yaml": { resources: [`${REPO_URL}/base`] },
  });
  checkout.write({ "base/web.yaml": deployment("web", "nginx:2") });
  assert.match(succeeded(await checkout.run("diff", "--base", "HEAD")), /^ *\+ .*image: "?nginx:2/m);
});

test("check holds what Kustomize reads against the path annotation", async () => {
  const [object] = applications({ a: { path: "k" } });
  const checkout = fleetOf({}, { ...BASE, "k/kustomization.yaml": { resources: ["../base"] } });
  const rulesWith = async (paths) => {
    object.metadata.annotations = { "argocd.argoproj.io/manifest-generate-paths": paths };
    return [...new Set((await checkout.write({ [ROOT]: object }).check()).findings.map(({ rule }) => rule))];
  };
  assert.deepEqual(await rulesWith("."), ["not-covered"]);
  assert.deepEqual(await rulesWith(".;/base"), []);
});
