import assert from "node:assert/strict";
import { failed, tempDir } from "../../support/nyl.ts";
import { startOrigin, state } from "../../support/origin.ts";
import { folder, generator, link, names, release, repo, REPO_URL, yaml } from "../../support/repo.ts";

const OVERRIDE = "NYL_APPGEN_REPO_PATH_OVERRIDE";
const at = (repoURL, targetRevision = "HEAD") => yaml(generator({ repoURL, targetRevision, path: "apps/**" }));
const found = async (place, stdin, options) => names(await place.render("-", { stdin, ...options }));
/** Offline, a render that gets as far as the cache fails without a look at the network. */
const offline = (place, stdin, options) => place.nyl(["render", "-", "--offline"], { stdin, ...options });
const addSubmodule = (parent, url, path) =>
  parent.git("-c", "protocol.file.allow=always", "submodule", "add", url, path);

Deno.test("the override comes first, whatever the URL and revision", async () => {
  const [local, other] = [repo({ ...state("local"), "sub/.keep": "" }), folder(state("other"))];
  local.write({ linked: link(other.dir) });
  const using = (value, root, cwd) => found(local, root, { env: { [OVERRIDE]: value }, cwd });
  assert.deepEqual(await using(other.dir, at(REPO_URL)), ["other"]);
  assert.deepEqual(await using("linked", at(REPO_URL)), ["other"]);
  assert.deepEqual(await using("@git", at("git@git.invalid:else/where", "v9"), "sub"), ["local"]);
});

Deno.test("an override that leads nowhere is an error", async () => {
  const using = (value) => offline(folder({ file: "" }), at(REPO_URL), { env: { [OVERRIDE]: value } });
  failed(await using("file"), `${OVERRIDE} names "file", which is not a folder`);
  failed(await using("@git"), "is in no Git checkout");
  failed(await using("."), 'the selector "apps/**" matches no path');
});

Deno.test("the checkout, as it is on disk, serves HEAD and its branch under any spelling of any remote", async () => {
  const local = repo(state("uncommitted"), "https://git.invalid/fork.git");
  local.git("remote", "add", "upstream", "git@Git.invalid:Ops/Fleet.git");
  const spellings = [["https://git.invalid/ops/fleet/", "main"], ["ssh://git@git.invalid:22/ops/fleet", ""]];
  for (const [url, revision] of spellings) {
    assert.deepEqual(await found(local, at(url, revision), { cwd: "apps", args: ["--offline"] }), ["uncommitted"]);
  }
});

Deno.test("the checkout does not serve another remote or branch, nor its branch once detached", async () => {
  const local = repo();
  local.commit(state("local"));
  const others = yaml(at("https://git.invalid/other.git"), at(REPO_URL, "mai"));
  failed(await offline(local, others), "other.git at HEAD is not in", "at mai is not in");
  local.git("switch", "--detach");
  assert.deepEqual(await found(local, at(REPO_URL), { args: ["--offline"] }), ["local"]);
  failed(await offline(local, at(REPO_URL, "main")), "at main is not in the cache");
});

Deno.test("a tag or a commit comes from the checkout if the server cannot be asked, and only then", async () => {
  await using origin = await startOrigin();
  const local = repo({}, origin.repoUrl);
  const commit = local.commit(state("first"));
  local.commit(state("tagged"));
  local.git("tag", "--message=Annotated", "v1");
  local.git("branch", "topic");
  local.write(state("edited"));
  const run = (revision) => local.nyl(["render", "-"], { stdin: yaml(at(origin.repoUrl, revision)) });
  failed(await run("v1"), 'has no revision "v1"');

  await origin.down();
  for (const [revision, name] of [["v1", "tagged"], [commit, "first"]]) {
    const { stdout, stderr } = await run(revision);
    assert.match(stdout, new RegExp(`name: ${name}`));
    assert.match(stderr, /^Note: .* cannot be reached, so \w+ is taken from the checkout.\n$/);
  }
  for (const revision of ["topic", "v1~1", "v2"]) failed(await run(revision), "cannot be reached");
  origin.up();
  failed(await run(commit), "has no revision");
});

Deno.test("a linked worktree and a submodule count as checkouts", async () => {
  const [main, worktree, parent] = [repo(), tempDir(), repo({}, "https://git.invalid/parent.git")];
  main.commit(state("main"));
  main.git("worktree", "add", "-b", "topic", worktree);
  const args = ["--offline"];
  assert.deepEqual(await found(folder(state("topic"), worktree), at(REPO_URL, "topic"), { args }), ["topic"]);
  addSubmodule(parent, main.dir, "inner");
  parent.git("-C", "inner", "remote", "set-url", "origin", REPO_URL);
  assert.deepEqual(await found(parent, at(REPO_URL), { cwd: "inner", args }), ["main"]);
});

Deno.test("a submodule that is not checked out is an error where it is searched", async () => {
  const [parent, inner] = [repo(state("outer")), repo()];
  inner.commit(state("inner"));
  addSubmodule(parent, inner.dir, "apps/team");
  parent.commit();
  assert.deepEqual(await found(parent, at(REPO_URL)), ["outer", "inner"]);
  parent.git("submodule", "deinit", "--all");
  failed(await offline(parent, at(REPO_URL)), "apps/team: is a submodule that is not checked out");
  assert.deepEqual(await found(parent, yaml(generator({ path: "apps/app.yaml" }))), ["outer"]);
});

const argoCd = (url, revision, path) => ({
  ARGOCD_APP_NAME: "root",
  ARGOCD_APP_SOURCE_REPO_URL: url,
  ARGOCD_APP_SOURCE_TARGET_REVISION: revision,
  ARGOCD_APP_SOURCE_PATH: path,
});

Deno.test("inside Argo CD its copy serves its own revision, and does not pass for HEAD", async () => {
  await using origin = await startOrigin();
  const sent = repo({ ...state("sent"), "boot/boot/.keep": "" }, origin.repoUrl);
  const asked = (own, wanted) =>
    found(sent, at(origin.url + "/repo", wanted), { cwd: "boot", env: argoCd(origin.repoUrl, own, "boot") });
  assert.deepEqual(await asked("topic", "topic"), ["sent"]);
  assert.deepEqual(await asked("", "HEAD"), ["sent"]);
  assert.deepEqual(await asked("topic", "HEAD"), ["main"]);
});

Deno.test("a selector that reaches outside what Argo CD sent names the annotation", async () => {
  const sidecar = folder({ "_cmp_server/request/web.yaml": release("web") });
  const options = { cwd: "_cmp_server/request", env: argoCd(REPO_URL, "HEAD", "apps/eu") };
  assert.deepEqual(await found(sidecar, yaml(generator({ path: "apps/eu/**" })), options), ["web"]);
  for (const path of ["apps/*", "other"]) {
    const root = yaml(generator({ path }, { allowEmpty: true }));
    failed(await offline(sidecar, root, options), 'sent only "apps/eu"', "manifest-generate-paths");
  }
});

Deno.test("no Application may replace the one that generates it", async () => {
  const env = { ...argoCd(REPO_URL, "HEAD", "."), ARGOCD_APP_NAMESPACE: "argocd" };
  failed(await offline(folder(state("root")), at(REPO_URL), { env }), '"root" would replace the one that generates it');
});

Deno.test("of several sources, the override applies only to the one that matches its remote", async () => {
  await using origin = await startOrigin();
  const sources = [REPO_URL, origin.repoUrl].map((repoURL) => ({ repoURL, path: "apps" }));
  const stdin = yaml(generator({}, { source: null, sources }));
  const applications = await folder().render("-", { stdin, env: { [OVERRIDE]: repo(state("local")).dir } });
  assert.deepEqual(names(applications), ["local", "main"]);
  assert.deepEqual(applications.map(({ spec }) => spec.source.repoURL), [REPO_URL, origin.repoUrl]);
});

Deno.test("a repository on this machine is fetched only if it is the checkout's remote, or on request", async () => {
  const source = repo();
  source.commit(state("main"));
  const root = at(`file://${source.dir}`, "refs/heads/main");
  failed(await folder().nyl(["render", "-"], { stdin: root }), "NYL_ALLOW_FILE_URLS=1");
  assert.deepEqual(await found(folder(), root, { env: { NYL_ALLOW_FILE_URLS: "1" } }), ["main"]);
  assert.deepEqual(await found(repo({}, source.dir), root), ["main"]);
});

Deno.test("a fetched repository brings its submodules, but none from this machine", async () => {
  await using origin = await startOrigin();
  await using team = await startOrigin();
  team.source.commit(state("pinned"));
  addSubmodule(origin.source, team.source.dir, "apps/team");
  origin.source.git("submodule", "set-url", "apps/team", team.repoUrl);
  origin.source.commit();
  team.source.commit(state("later"));
  const home = folder({ ".gitconfig": "[submodule]\nrecurse = true\n" }).dir;
  assert.deepEqual(await origin.found("main", { env: { HOME: home } }), ["main", "pinned"]);

  addSubmodule(origin.source, team.source.dir, "apps/local");
  origin.source.commit();
  const stdin = at(origin.repoUrl, "refs/heads/main");
  failed(await repo({}, origin.repoUrl).nyl(["render", "-"], { stdin }), "is a repository on this machine");
});

Deno.test("a sparse checkout is refused in a render and in previews, unless the override asks for it", async () => {
  const local = repo({ "root.yaml": at(REPO_URL), "apps/a/a.yaml": release("a"), "apps/b/b.yaml": release("b") });
  local.commit();
  local.git("sparse-checkout", "set", "apps/a");
  for (const args of [["render"], ["explain"], ["diff", "--base=HEAD"], ["export", "--out=out"]]) {
    failed(await local.nyl([...args, "root.yaml"]), "is a sparse checkout", "sparse-checkout disable", OVERRIDE);
  }
  failed(await offline(local, at(REPO_URL, "v1")), "at v1 is not in the cache");
  assert.deepEqual(await found(local, at(REPO_URL), { env: { [OVERRIDE]: "@git" } }), ["a"]);
  local.git("sparse-checkout", "disable");
  assert.deepEqual(await found(local, at(REPO_URL)), ["a", "b"]);
});
