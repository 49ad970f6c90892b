// The steps of action.yml, run as a runner would run them.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { chmodSync, existsSync } from "node:fs";
import { dirname } from "node:path";
import { load } from "js-yaml";
import config from "../../../deno.json" with { type: "json" };
import { thisTarget } from "../../../scripts/build/target.ts";
import { blocksOf } from "../../support/markdown.ts";
import { baseEnv, nylOnPath, projectRoot } from "../../support/nyl.ts";
import { configMap, folder, release } from "../../support/repo.ts";
import { startComments, TOKEN } from "../../support/servers/comments.ts";
import { startServer } from "../../support/servers/server.ts";
import { needs, runTool } from "../../support/tools.ts";
import { pullRequest } from "./pull_request.ts";

const action = load(Deno.readTextFileSync(`${projectRoot}/action.yml`));
const mail = (...data) => ({ "apps/mail/release.yaml": [release("mail"), configMap("mail", ...data)] });

const PAGE_URL = "https://github.invalid/platform/fleet/actions/runs/12/artifacts/34";

/** `uploads` is false for a server that refuses the artifact. The result has the `page` that was handed to it. */
async function runAction(github, pull, { from = "platform/fleet", event, uploads = true, ...given } = {}) {
  const defaults = Object.fromEntries(Object.entries(action.inputs).map(([name, input]) => [name, input.default]));
  const context = { inputs: { ...defaults, nyl: "nyl", token: TOKEN, ...given }, steps: {} };
  const evaluate = (text) =>
    text.replace(/\$\{\{ (?:!cancelled\(\) && )?(.*?) \}\}/, (_, path) => {
      if (path.startsWith("github.action_repository")) return "tools/nyl";
      return path.split(".").reduce((value, key) => value?.[key], context) ?? "";
    });
  const base = { ref: pull.target, repo: { full_name: "platform/fleet" } };
  event ??= { pull_request: { number: 7, base, head: { sha: pull.head, repo: { full_name: from } } } };
  const runner = folder({ "event.json": JSON.stringify(event), "summary.md": "" });
  const result = { code: 0, log: "" };

  for (const step of action.runs.steps.slice(1)) {
    if (step.if ? evaluate(step.if) === "" : result.code !== 0) continue;
    if (step.uses) {
      result.page = Deno.readTextFileSync(evaluate(step.with.path));
      context.steps[step.id] = { outputs: uploads ? { "artifact-url": PAGE_URL } : {} };
      continue;
    }
    runner.write({ outputs: "" });
    const { code, log } = await pull.runScript(step.run, {
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, evaluate(value)])),
      PATH: [nylOnPath(), dirname(Deno.execPath()), baseEnv.PATH].join(":"),
      GITHUB_ACTION_PATH: projectRoot,
      GITHUB_API_URL: github.url,
      GITHUB_SERVER_URL: github.url,
      GITHUB_REPOSITORY: "platform/fleet",
      GITHUB_EVENT_PATH: `${runner.dir}/event.json`,
      GITHUB_OUTPUT: `${runner.dir}/outputs`,
      GITHUB_STEP_SUMMARY: `${runner.dir}/summary.md`,
      GITHUB_RUN_ID: "12",
      RUNNER_TEMP: runner.dir,
    });
    const outputs = Array.from(runner.read("outputs").matchAll(/^(\w+)=(.*)$/gm), ([, name, value]) => [name, value]);
    context.steps[step.id] = { outputs: Object.fromEntries(outputs) };
    result.code ||= code;
    result.log += log;
  }
  return { ...result, summary: runner.read("summary.md") };
}

async function passing(...args) {
  const result = await runAction(...args);
  assert.equal(result.code, 0, result.log);
  return result;
}

Deno.test("one comment follows the pull request: its own changes, then a failure, then no difference", async () => {
  await using github = await startComments();
  const pull = pullRequest(mail("a: b"));
  const { summary, page } = await passing(github, pull);
  assert.match(summary, /The plan passes\. 2 to add, 0 to change, 0 to remove[^]*mail/);
  assert.ok(summary.includes(`(${PAGE_URL})`) && page.includes("<html"));
  assert.ok(summary.includes(pull.head) && !summary.includes("priorities"));
  assert.deepEqual(github.comments.map(({ body }) => `${body}\n`), [`<!-- nyl:  -->\n${summary}`]);

  const broken = await runAction(github, pullRequest(mail("a: {{ values.domian }}")));
  assert.equal(broken.code, 1);
  assert.match(broken.log, /^::error file=apps\/mail\/release\.yaml,line=\d+,title=render::.*domian/m);
  assert.match(github.comments[0].body, /The plan is blocked[^]*domian/);

  assert.equal((await runAction(github, pull, { flags: "--no-such-flag" })).code, 1);
  assert.match(github.comments[0].body, /nothing was compared.*actions\/runs\/12/);
  assert.doesNotMatch(github.comments[0].body, /to add/);

  await passing(github, pullRequest({ "notes.md": "Nothing reads this." }));
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /No differences/);
});

Deno.test("no difference starts no comment, and an event without a pull request is only checked", async () => {
  await using github = await startComments();
  assert.match((await passing(github, pullRequest({ "notes.md": "." }))).summary, /No differences/);
  const push = await passing(github, pullRequest(mail()), { event: { ref: "refs/heads/main" } });
  assert.match(push.log, /^Checked \d+ Applications/m);
  assert.deepEqual([push.summary, github.comments], ["", []]);
});

Deno.test("a change that is only not compared is blocked, and gets a comment", async () => {
  await using github = await startComments();
  const root = load(Deno.readTextFileSync(`${projectRoot}/examples/monorepo/bootstrap/root.yaml`));
  const source = { ...root.spec.source, path: "tanka", plugin: { name: "tanka" } };
  const tanka = { ...root, metadata: { name: "tanka" }, spec: { ...root.spec, source } };
  const pull = pullRequest({ "tanka/main.jsonnet": "2" }, "main", { "tanka.yaml": tanka, "tanka/main.jsonnet": "1" });
  assert.equal((await runAction(github, pull, { uploads: false })).code, 1);
  assert.match(github.comments[0].body, /The plan is blocked[^]*tanka\/main\.jsonnet/);
  assert.doesNotMatch(github.comments[0].body, /as a page/);
});

Deno.test("a merge queue's commit is planned against the queue's base, with no comment", async () => {
  await using github = await startComments();
  const pull = pullRequest(mail());
  const event = { merge_group: { base_sha: pull.tip, base_ref: "refs/heads/main" } };
  assert.match((await passing(github, pull, { event })).summary, /The plan passes\. 2 to add, 0 to change/);
  assert.deepEqual(github.requests, []);
});

for (const me of [undefined, { login: "deploy-account", type: "User" }]) {
  Deno.test(`${me ? "an account" : "a bot"} finds its own comment on any page, and edits nobody else's`, async () => {
    await using github = await startComments({ me });
    const copied = "<!-- nyl: bootstrap%2Fapps.yaml -->\nCopied.";
    for (let count = 0; count < 130; count++) github.add(copied);
    const pull = pullRequest(mail());
    for (const id of ["", "", "eu"]) await passing(github, pull, { "root": "bootstrap/apps.yaml", "comment-id": id });
    assert.deepEqual([github.comments.length, github.comments.filter(({ body }) => body === copied).length], [
      132,
      130,
    ]);
  });
}

Deno.test("a fork and a read-only token get the job summary, and any other refusal fails the job", async () => {
  await using github = await startComments();
  const pull = pullRequest(mail());
  assert.match((await passing(github, pull, { from: "somebody/fleet" })).summary, /2 to add/);
  assert.deepEqual(github.requests, []);

  github.writeStatus = 403;
  const readOnly = await passing(github, pull);
  assert.match(readOnly.summary, /2 to add/);
  assert.match(readOnly.log, /^::warning::.*pull-requests: write/m);

  github.writeStatus = 500;
  const { code, log } = await runAction(github, pull);
  assert.equal(code, 1);
  assert.match(log, /^::error::GitHub answers POST .* with 500/m);
});

Deno.test("a checkout of the branch itself is compared with the merge base, and one without it is refused", async () => {
  await using github = await startComments();
  const pull = pullRequest(mail());
  const assertRefused = async () => {
    const { code, log } = await runAction(github, pull);
    assert.equal(code, 1);
    assert.match(log, /^::error::.*fetch-depth: 0/m);
  };
  pull.git("checkout", "--quiet", pull.tip);
  await assertRefused();
  pull.git("checkout", "--quiet", pull.head);
  assert.match((await passing(github, pull)).summary, /2 to add, 0 to change/);
  pull.write({ ".git/shallow": `${pull.head}\n` });
  await assertRefused();
  assert.equal(github.comments.length, 1);
});

Deno.test("names and flags stay text, and the pull request's settings for Deno are not read", async () => {
  await using github = await startComments();
  const odd = "$(touch${IFS}ran)`touch${IFS}ran`'\";";
  const changes = { ...mail("a: {{ env.NYL_CLUSTER }}"), [`my clusters/${odd}.env`]: "NYL_CLUSTER=eu\n" };
  const pull = pullRequest({ ...changes, "deno.json": "{", "package.json": "{" }, `release/${odd}`);
  await passing(github, pull, {
    flags: `--env-file my clusters/${odd}.env\n -p production --offline\n`,
    "comment-id": "--><b>",
  });
  assert.ok(!existsSync(`${pull.dir}/ran`));
  assert.match(github.comments[0].body, /a: eu/);
  assert.doesNotMatch(github.comments[0].body, /<b>/);
});

Deno.test("nyl does not see the token, and the runner obeys none of its messages", async () => {
  await using github = await startComments();
  const { dir } = folder({ nyl: "#!/bin/sh\nenv >&2\necho ::notice::obeyed >&2\nexit 2\n" });
  chmodSync(`${dir}/nyl`, 0o755);
  const { log } = await runAction(github, pullRequest(mail()), { nyl: `${dir}/nyl` });
  assert.ok(log.includes("GITHUB_RUN_ID=12") && log.includes("obeyed") && !log.includes(TOKEN));
  assert.equal(log.replace(/^::stop-commands::(\S+)$[^]*?^::\1::$/gm, "").trim(), "");
});

Deno.test("a warning fails the job only if it is strict", async () => {
  await using github = await startComments();
  const pull = pullRequest({ "apps/checkout/stray.yaml": configMap("stray") });
  assert.match((await passing(github, pull)).log, /^::warning file=apps\/checkout\/stray\.yaml/m);
  assert.equal((await runAction(github, pull, { strict: "True" })).code, 1);
  assert.match(github.comments[0].body, /The plan is blocked/);
  assert.match((await runAction(github, pull, { strict: "yes" })).log, /is true or false, not "yes"/);
});

Deno.test("a diff of any size fits the comment", async () => {
  await using github = await startComments();
  await passing(github, pullRequest(mail(...Array.from({ length: 5000 }, (_, it) => `key${it}: some long value`))));
  assert.match(github.comments[0].body, /Cut to fit/);
});

Deno.test("the action's own release is downloaded, and run only if its checksum is right", async () => {
  const name = `nyl-${config.version}-${thisTarget}`;
  const { dir } = folder();
  Deno.mkdirSync(`${dir}/${name}`);
  Deno.copyFileSync(`${nylOnPath()}/nyl`, `${dir}/${name}/nyl`);
  await runTool("tar", ["-czf", "archive", name], { cwd: dir });
  const [archive, files] = [Deno.readFileSync(`${dir}/archive`), {}];
  await using github = await startComments({ files });
  const run = () => runAction(github, pullRequest(mail()), { nyl: "" });
  assert.match((await run()).log, /^::error::.*answers 404/m);

  const at = `/tools/nyl/releases/download/v${config.version}`;
  files[`${at}/${name}.tar.gz`] = archive;
  files[`${at}/SHA256SUMS`] = `${hash("sha256", "other")}  ${name}.tar.gz\n`;
  assert.match((await run()).log, /^::error::.*does not have the digest/m);
  files[`${at}/SHA256SUMS`] = `${hash("sha256", archive)}  ${name}.tar.gz\n`;
  assert.match((await run()).summary, /2 to add/);

  const names = [`${name}.tar.gz`, "SHA256SUMS"];
  await using privateCopy = await startServer((request) => {
    if (request.headers.get("authorization") !== "Bearer reader") return new Response(null, { status: 404 });
    const path = new URL(request.url).pathname.replace("/repos/tools/nyl/releases/", "");
    if (path === `tags/v${config.version}`) return Response.json({ assets: names.map((name, id) => ({ name, id })) });
    assert.equal(request.headers.get("accept"), "application/octet-stream");
    return new Response(files[`${at}/${names[path.replace("assets/", "")]}`]);
  }, { tls: false });
  const fromPrivate = (inputs) => runAction(privateCopy, pullRequest(mail()), { nyl: "", from: "a/fork", ...inputs });
  assert.match((await fromPrivate({})).log, /^::error::.*answers 404.*download-token/m);
  assert.match((await fromPrivate({ "download-token": "reader" })).summary, /2 to add/);
});

Deno.test(
  "the manual's workflow fits the action, which puts no expression into a script",
  needs("actionlint"),
  async () => {
    for (const { run = "" } of action.runs.steps) assert.doesNotMatch(run, /\$\{\{/);
    const { title, body } = blocksOf("docs/ci.md").find((it) => it.title?.startsWith(".github/"));
    const fleet = pullRequest({
      [title]: body.replace("OWNER/nyl@vVERSION", "./nyl"),
      "nyl/action.yml": Deno.readTextFileSync(`${projectRoot}/action.yml`),
    });
    assert.match(fleet.read(title), /uses: \.\/nyl/);
    assert.equal(await runTool("actionlint", [], { cwd: fleet.dir }), "");
  },
);
