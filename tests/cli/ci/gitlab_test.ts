// The jobs that the manual gives for GitLab, run as a runner would run them.
import assert from "node:assert/strict";
import { load } from "js-yaml";
import { blocksOf } from "../../support/markdown.ts";
import { tempDir } from "../../support/nyl.ts";
import { configMap, release } from "../../support/repo.ts";
import { startComments, TOKEN } from "../../support/servers/comments.ts";
import { needs } from "../../support/tools.ts";
import { pullRequest } from "./pull_request.ts";

const jobs = load(blocksOf("docs/ci.md").find(({ title }) => title === ".gitlab-ci.yml").body);

/** Returns the status of the job "plan". A pipeline runs on the merged result, or else on the branch itself. */
async function runPipeline(gitlab, value, { merged, origin = "platform", root = "" }) {
  const pull = pullRequest({ "apps/mail/release.yaml": [release("mail"), configMap("mail", `a: ${value}`)] });
  pull.git("remote", "set-url", "origin", `https://gitlab-ci-token:job-token@git.example.com/${origin}/fleet.git`);
  if (!merged) pull.git("checkout", "--quiet", pull.head);
  const run = (script, variables) =>
    pull.runScript(script.join("\n"), {
      ...variables,
      ROOT: root,
      CI_JOB_URL: "https://git.example.com/platform/fleet/-/jobs/9",
      CI_MERGE_REQUEST_PROJECT_URL: "https://git.example.com/platform/fleet",
      HOME: tempDir(),
      GITLAB_TOKEN: TOKEN,
      CI_API_V4_URL: gitlab.url,
      CI_PROJECT_DIR: pull.dir,
      CI_MERGE_REQUEST_PROJECT_ID: "3",
      CI_MERGE_REQUEST_IID: "7",
      CI_MERGE_REQUEST_DIFF_BASE_SHA: pull.start,
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: merged ? pull.tip : "",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: pull.target,
    });
  const { code } = await run(jobs.plan.script, jobs.plan.variables);
  await run(jobs.plan.after_script);
  if (code === 0) assert.match(pull.read(jobs.plan.artifacts.paths[0]), /<html/);
  assert.deepEqual(await run(jobs.comment.script), { code: 0, log: "" });
  return code;
}

Deno.test("one note follows the merge request, and shows only its own changes", needs("curl", "jq"), async () => {
  await using gitlab = await startComments();
  const copied = gitlab.add("<!-- nyl -->\nCopied.");
  for (const merged of [false, true]) {
    assert.equal(await runPipeline(gitlab, `$(echo ${merged})`, { merged }), 0);
    assert.match(
      gitlab.comments[1].body,
      /The plan passes\. 2 to add, 0 to change[^]*jobs\/9\/artifacts\/file\/nyl-plan\.html/,
    );
    assert.ok(gitlab.comments[1].body.includes(`$(echo ${merged})`));
  }
  assert.equal(await runPipeline(gitlab, "{{ values.domian }}", { merged: false }), 1);
  assert.match(gitlab.comments[1].body, /The plan is blocked[^]*domian/);
  assert.equal(await runPipeline(gitlab, "b", { merged: false, root: "--no-such-flag" }), 2);
  assert.match(gitlab.comments[1].body, /nothing was compared/);
  assert.deepEqual([gitlab.comments.length, copied.body], [2, "<!-- nyl -->\nCopied."]);
});

Deno.test("a merge request from a fork is read from the working tree", needs("curl", "jq"), async () => {
  await using gitlab = await startComments();
  assert.equal(await runPipeline(gitlab, "b", { merged: false, origin: "somebody", root: "bootstrap/apps.yaml" }), 0);
  assert.match(gitlab.comments[0].body, /2 to add, 0 to change/);
});
