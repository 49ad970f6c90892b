import assert from "node:assert/strict";
import { baseEnv, failed, succeeded, tempDir } from "../../support/nyl.ts";
import { startOrigin, state } from "../../support/origin.ts";
import { scriptNamed } from "../../support/programs.ts";
import { folder, generator, names, yaml } from "../../support/repo.ts";
import { needsLinux } from "../../support/tools.ts";

const offline = { args: ["--offline"] };

Deno.test("revisions of every form resolve, and then serve offline", async () => {
  await using origin = await startOrigin();
  const { git, commit } = origin.source;
  git("switch", "--create", "team/topic");
  const old = commit(state("old"));
  for (const tag of ["v1.2.0", "v1.10.0", "v1.11.0-rc.1", "2.0.0"]) {
    commit(state(tag));
    git("tag", ...tag === "v1.2.0" ? [] : ["--message=Annotated"], tag);
  }
  commit(state("topic"));
  git("switch", "main");
  git("branch", "1.x");
  const cases = [
    ["HEAD", "main"],
    ["", "main"],
    ["team/topic", "topic"],
    ["refs/heads/team/topic", "topic"],
    ["v1.2.0", "v1.2.0"],
    ["v1.10.0", "v1.10.0"],
    ["refs/tags/2.0.0", "2.0.0"],
    [old, "old"],
    [old.slice(0, 8).toUpperCase(), "old"],
    ["1.x", "v1.10.0"],
    ["~1.2", "v1.2.0"],
    [">=1.0.0, <1.10.0", "v1.2.0"],
    ["*", "2.0.0"],
  ];
  const [revisions, expected] = [cases.map(([revision]) => revision), cases.map(([, name]) => name)];
  assert.deepEqual(await origin.found(revisions), expected);
  await origin.down();
  assert.deepEqual(await origin.found(revisions, offline), expected);
  assert.deepEqual(await origin.found(old), ["old"]);
});

Deno.test("a revision that is missing or ambiguous is an error", async () => {
  await using origin = await startOrigin();
  origin.source.git("tag", "both");
  origin.source.commit();
  origin.source.git("branch", "both");
  failed(
    await origin.run(["mian", "^3", "abcdef123", "1".repeat(40), "--all", "both"]),
    /has no revision "mian"\n.*Did you mean "main"/,
    ...["^3", "abcdef123", "1".repeat(40), "--all"].map((revision) => `has no revision "${revision}"`),
    "Write refs/heads/both or refs/tags/both.",
  );
});

Deno.test("a branch is asked for every time, and fetched only when it has moved", async () => {
  await using origin = await startOrigin();
  assert.match((await origin.run("main", { args: ["-v"] })).stderr, /\[git\] fetching/);
  assert.doesNotMatch((await origin.run("main", { args: ["-v"] })).stderr, /\[git\] fetching/);
  origin.source.commit(state("moved"));
  assert.deepEqual(await origin.found("main", offline), ["main"]);
  assert.deepEqual(await origin.found("main"), ["moved"]);
  assert.deepEqual(await origin.found("main", offline), ["moved"]);
});

Deno.test("a fetch is shallow", async () => {
  await using origin = await startOrigin();
  const past = origin.source.git("rev-parse", "HEAD:apps/app.yaml");
  origin.source.commit(state("present"));
  // Without this object, the server cannot send any history.
  origin.source.write({ [`.git/objects/${past.slice(0, 2)}/${past.slice(2)}`]: null });
  assert.deepEqual(await origin.found("main"), ["present"]);
});

Deno.test("a server that is down or hangs is an error, never a stale answer", async () => {
  await using origin = await startOrigin();
  succeeded(await origin.run("main"));
  origin.hang();
  failed(await origin.run("main", { env: { NYL_GIT_TIMEOUT: "0.5" } }), "no answer within 0.5 s", origin.repoUrl);
  await origin.down();
  failed(await origin.run("main"), `cannot reach ${origin.repoUrl}`);
});

Deno.test("git uses the user's credentials, and never asks for them, even on a terminal", needsLinux, async () => {
  await using origin = await startOrigin({ tls: true, auth: { username: "me", password: "hunter2" } });
  origin.client.write({ "root.yaml": origin.root("main") });
  const wrapper = ["sh", "-c", 'exec timeout 30 script --quiet --return --command "$*" /dev/null', "sh"];
  const { code, stdout } = await origin.client.nyl(["render", "root.yaml"], { env: origin.env, wrapper });
  assert.equal(code, 1);
  assert.match(stdout, /terminal prompts disabled/);

  const home = folder({
    ".gitconfig": "[credential]\nhelper = store\n",
    ".git-credentials": origin.url.replace("://", "://me:hunter2@") + "\n",
  });
  assert.deepEqual(await origin.found("main", { env: { ...origin.env, HOME: home.dir } }), ["main"]);
});

Deno.test("SSH goes through the user's ssh, which is told not to prompt", async () => {
  await using origin = await startOrigin();
  const ssh = `[ "$SSH_ASKPASS $SSH_ASKPASS_REQUIRE" = "false force" ] && exec git upload-pack ${origin.source.dir}`;
  const stdin = yaml(generator({ repoURL: "git@git.invalid:fleet.git", path: "apps" }));
  const env = { PATH: `${scriptNamed("ssh", ssh)}:${baseEnv.PATH}` };
  assert.deepEqual(names(await folder().render("-", { stdin, env })), ["main"]);
});

Deno.test("a missing git is named", async () => {
  await using origin = await startOrigin();
  failed(await origin.run("main", { env: { PATH: tempDir() } }), 'the program "git" is needed');
});
