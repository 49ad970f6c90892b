import assert from "node:assert/strict";
import { applicationSet } from "../../support/application_sets.ts";
import { fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, REPO_URL } from "../../support/repo.ts";

const previews = (namespace) =>
  applicationSet({ pullRequest: { github: { owner: "acme", repo: "fleet" }, values: { host: "pr-{{number}}" } } }, {
    name: "web-{{branch_slug}}",
    template: {
      source: { repoURL: REPO_URL, targetRevision: "{{head_sha}}", path: "apps/web" },
      destination: { name: "in-cluster", namespace },
    },
  });

const FILES = {
  [ROOT]: previews("{{values.host}}"),
  "apps/web/a.yaml": configMap("a"),
  "samples.yaml": { all: { pullRequest: [{ number: 12, branch: "Fix/the_login" }] } },
};
const SAMPLES = ["--samples", "samples.yaml"];

Deno.test("with samples, a change to the template shows, and the report says that they are samples", async () => {
  const it = fleet(FILES).write({ [ROOT]: previews("preview-{{number}}") });
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /its pullRequest generator asks a forge/);
  const text = succeeded(await it.run("diff", "--base", "HEAD", ...SAMPLES));
  assert.match(text, /web-fix-the-login[^]*^ +- +namespace: pr-12\n +\+ +namespace: preview-12$/m);
  assert.match(text, /ApplicationSet\/all takes samples from samples\.yaml/);
  assert.doesNotMatch(text, /not previewed/);
});

Deno.test("a root names its samples, whose Applications are read from the working tree", async () => {
  const it = fleet({ ...FILES, "nyl.toml": '[[preview.root]]\npath = "bootstrap"\nsamples = "samples.yaml"\n' });
  assert.match(succeeded(await it.nyl(["roots"])), /^samples = "samples.yaml"$/m);
  it.write({ "apps/web/a.yaml": configMap("a", "k: v") });
  const { files } = JSON.parse(succeeded(await it.nyl(["diff", "--base", "HEAD", "-o", "json"])));
  assert.deepEqual(files, [{ status: "compared", path: "apps/web/a.yaml", applications: ["web-fix-the-login"] }]);
});

Deno.test("a folder that only a real answer could lead to is not compared", async () => {
  const it = fleet({
    [ROOT]: applicationSet({ plugin: { configMapRef: { name: "teams" } } }),
    "apps/web/a.yaml": configMap("a"),
    "apps/db/a.yaml": configMap("a"),
    "samples.yaml": { all: { plugin: [{ name: "web" }] } },
  }).write({ "apps/web/a.yaml": configMap("a", "k: v"), "apps/db/a.yaml": configMap("a", "k: v") });
  const { files } = JSON.parse(succeeded(await it.run("diff", "--base", "HEAD", "-o", "json", ...SAMPLES)));
  assert.deepEqual(files.map(({ path, status }) => `${path} ${status}`), [
    "apps/db/a.yaml not compared",
    "apps/web/a.yaml compared",
  ]);
  assert.deepEqual(await it.affected("apps/db/a.yaml", ...SAMPLES), ["ApplicationSet/all"]);
});

Deno.test("a slip in the samples is named with its line", async () => {
  const it = fleet(FILES);
  const withSamples = (text) => it.write({ "samples.yaml": text }).run("list", ...SAMPLES);
  failed(await withSamples("all:\n  pullrequest: []\n"), /samples\.yaml:2: all\.pullrequest is an unknown field/);
  failed(await withSamples("all:\n  pullRequest:\n    - number: 1\n"), /samples\.yaml:3: .*branch is missing/);
  failed(await withSamples("all: {}\n---\nall: {}\n"), "has a second document");
});
