import assert from "node:assert/strict";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { generator, names, repo } from "../../support/repo.ts";

const files = { "apps/a.yaml": app("a") };

function upstream() {
  const it = repo({ "apps/old.yaml": app("old") }, null);
  it.commit();
  return it;
}

Deno.test("a checkout is the source's repository under any address that its host gives it", async () => {
  const addresses = {
    "git@ssh.dev.azure.com:v3/o/p/r": "https://dev.azure.com/o/p/_git/r",
    "ssh://git@git.invalid:7999/p/r.git": "https://git.invalid/scm/p/r.git",
    "ssh://git@ssh.github.com:443/o/r.git": "https://github.com/o/r",
  };
  for (const [origin, repoURL] of Object.entries(addresses)) {
    const it = fleet(files, {}, { repoURL }).write({ "apps/a.yaml": app("a", "k: v") });
    it.git("remote", "set-url", "origin", origin);
    assert.deepEqual(await it.affected("--base", "HEAD", "--offline"), ["a"]);
  }
});

Deno.test("another user's checkout as the working directory matters only if it is the source's", async () => {
  const { dir } = upstream();
  const file = `${fleet(files, {}, { repoURL: dir }).dir}/${ROOT}`;
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1", NYL_ALLOW_FILE_URLS: "1" };
  // Git takes every repository for another user's now, so those that nyl fetches from and into are declared safe.
  const trusting = (it) => {
    const safe = [dir, `${dir}/.git`, `${it.cache}/*`].map((path) => `  directory = ${path}\n`).join("");
    return { env: { ...env, GIT_CONFIG_GLOBAL: `${it.write({ config: `[safe]\n${safe}` }).dir}/config` } };
  };
  const [unrelated, related] = [repo(), repo({}, dir)];
  assert.deepEqual(names(await unrelated.render(file, trusting(unrelated))), ["old"]);
  failed(await related.nyl(["render", file], trusting(related)), "dubious ownership");
});

Deno.test("a preview that reads no source from the working tree fails, and says how to go on", async () => {
  const origin = upstream();
  origin.git("branch", "stable");
  const it = fleet(files, {}, { repoURL: origin.dir, targetRevision: "stable" });
  it.git("remote", "set-url", "origin", origin.dir);
  it.write({ "apps/a.yaml": app("a", "k: v") });
  for (const command of ["diff", "affected", "check"]) {
    const result = await it.run(command, "--base", "HEAD");
    failed(result, "no source was read from the working tree", /at stable was read from the Git cache/);
  }
  assert.deepEqual(await it.affected("--base", "HEAD", "--as-revision", "stable"), ["a"]);
  assert.deepEqual(await it.affected("--base", "HEAD", "--remote-sources"), []);

  const sources = ["stable", "HEAD"].map((targetRevision) => ({ repoURL: origin.dir, targetRevision, path: "apps" }));
  it.write({ "apps/a.yaml": files["apps/a.yaml"] }).commit({ [ROOT]: sources.map((source) => generator(source)) });
  const mixed = await it.write({ "apps/a.yaml": app("a", "k: v") }).run("affected", "--base", "HEAD");
  assert.equal(succeeded(mixed), "a\n");
  assert.match(mixed.stderr, /at stable was read from the Git cache/);
});
