import assert from "node:assert/strict";
import { createLog } from "../../lib/base/log.ts";
import { openCheckout } from "../../lib/fleet/checkouts.ts";
import { createPreview } from "../../lib/fleet/preview.ts";
import { renderMembers } from "../../lib/fleet/render.ts";
import { walkFleet } from "../../lib/fleet/walk.ts";
import { emitJson } from "../../lib/manifest/emit.ts";
import { placeOf } from "../../lib/manifest/resource.ts";
import { createSession } from "../../lib/project/session.ts";
import { runJob } from "../../lib/render/run_job.ts";
import { openWorkingTree } from "../../lib/repository/git/working_tree.ts";
import { configMap, generator, release, repo } from "../support/repo.ts";

/** Each test starts git and listens for signals in this process, as nyl itself does. */
const inProcess = { sanitizeOps: false, sanitizeResources: false };
const ROOT = { target: { kind: "file", path: "root.yaml" }, pluginEnv: {}, clusterSecrets: [] };

async function start(manifestGeneratePaths) {
  const fleet = repo({
    "nyl.toml": "[profile.default.values]\nx = 1\n",
    "root.yaml": generator({ path: "apps/*" }, { manifestGeneratePaths }),
    "apps/a/r.yaml": [
      release("a"),
      `{% for i in [1, 2] %}\n---\n${configMap("a{{ i }}", "x: v{{ values.x }}")}{% endfor %}`,
    ],
    "apps/b/r.yaml": [release("b", { include: ["more.yaml"] }), configMap("b", "x: v{{ values.x }}")],
    "apps/b/more.yaml": configMap("more"),
  });
  const session = createSession({ log: createLog(false), noCache: true });
  const checkout = await openCheckout(session, fleet.dir, [], []);
  const modes = { placeholders: true, listsInputs: true, remembersChildren: true };
  return [fleet, createPreview({ session, tree: checkout.tree }, modes, { checkouts: [checkout] })];
}

/** The preview as `--watch` goes on with it. */
async function after(preview, changed) {
  return preview.after(changed, await openWorkingTree(preview.tree.store.root, preview.session.env, []));
}

Deno.test("jobs, inputs and results can be cloned, and mean the same afterwards", inProcess, async () => {
  const [, preview] = await start("inline");
  const summary = ({ resources, reads }) =>
    emitJson([reads, resources.map((it) => [it.object, placeOf(it, ["data"])])]);
  for (const { sources: [{ job, inputs }] } of (await walkFleet(preview, ROOT)).members) {
    assert.deepEqual(structuredClone(inputs).reads, inputs.reads);
    const cloned = structuredClone(await runJob(structuredClone(job), preview));
    assert.equal(summary(cloned), summary(await preview.results.resultOf({ job, inputs }, true)));
  }
});

Deno.test(
  "the inputs that a generator hands on are those that its Applications' own renders read",
  inProcess,
  async () => {
    const [, preview] = await start("inline");
    const [root, ...children] = await renderMembers(preview, (await walkFleet(preview, ROOT)).members);
    // The generator does not run the loop of release a, so the preview works out those inputs itself.
    assert.deepEqual([...root.bySource[0].childInputs.keys()].map(({ metadata }) => metadata.name), ["b"]);
    for (const { member, bySource: [{ reads }] } of children) {
      assert.deepEqual(new Set(member.sources[0].inputs.reads), new Set(reads));
    }
  },
);

Deno.test("a result is kept until what it read changes", inProcess, async () => {
  for (const mode of ["none", "inline"]) {
    let [fleet, preview] = await start(mode);
    const renderedAfter = async (changes) => {
      fleet.write(changes);
      preview = await after(preview, Object.keys(changes));
      await renderMembers(preview, (await walkFleet(preview, ROOT)).members);
      return preview.results.rendered;
    };
    assert.equal(await renderedAfter({}), 2);
    assert.equal(await renderedAfter({ "notes.md": "" }), 0);
    assert.equal(await renderedAfter({ "apps/b/more.yaml": configMap("other") }), 1);
  }
});

Deno.test("a generator's fault is worked out afresh, since its hint may name other files", inProcess, async () => {
  const [fleet, opened] = await start("inline");
  fleet.write({ "apps/a/r.yaml": ['{% import "/lib/names.j2" as names %}', release("{{ names.a }}")], "lib/x": "" });
  const first = await after(opened, ["apps/a/r.yaml", "lib/x"]);
  const hintIn = async (preview) => (await walkFleet(preview, ROOT)).faults[0].hint;
  assert.doesNotMatch(await hintIn(first), /names\.j3/);
  fleet.write({ "lib/names.j3": "" });
  assert.match(await hintIn(await after(first, ["lib/names.j3"])), /Did you mean "names\.j3"/);
});
