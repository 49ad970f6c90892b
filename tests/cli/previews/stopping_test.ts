import assert from "node:assert/strict";
import { globSync, rmSync } from "node:fs";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { spawnNyl, succeeded } from "../../support/nyl.ts";

const releases = (count, ...data) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`apps/r${index}.yaml`, app(`r${index}`, ...data)]));

Deno.test("SIGTERM ends a diff in the middle of its work, with 143", async () => {
  const slow = releases(300, "k: v{% for _ in range(10) %}{{ range(50000) | sort | last }}{% endfor %}");
  const it = fleet(slow, { manifestGeneratePaths: "inputs" }).write(releases(300, "k: v"));
  const child = spawnNyl(["diff", ROOT, "--base", "HEAD", "-v"], { cwd: it.dir });
  const stdout = new Response(child.stdout).text();
  let [log, signalled] = ["", false];
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    log += text;
    // The generator names its repository before it reads the releases, and the second time those are the base's.
    if (signalled || log.split("the local checkout").length < 3) continue;
    child.kill("SIGTERM");
    signalled = true;
  }
  assert.deepEqual([(await child.status).code, await stdout], [143, ""]);
  assert.equal(log.match(/300 releases in/g).length, 1);
});

Deno.test("the next export removes the draft of a killed one, and no other export's", async () => {
  const it = fleet(releases(200));
  const drafts = () => globSync([`${it.dir}/.nyl-export-*`, `${it.dir}/*/.nyl-export-*`]);
  /** Kills an export as soon as it has a draft. One that finishes first is prepared and started again. */
  async function killWhileDrafting(out, prepare) {
    const earlier = drafts().length;
    for (let attempt = 0; drafts().length === earlier; attempt++) {
      assert.ok(attempt < 20, "no export could be caught with a draft");
      prepare(attempt);
      const child = spawnNyl(["export", ROOT, "--out", out], { cwd: it.dir });
      let running = true;
      const ended = child.output().then(() => running = false);
      while (running && drafts().length === earlier) await new Promise((resolve) => setTimeout(resolve, 2));
      try {
        child.kill("SIGKILL");
      } catch {
        // It has ended.
      }
      await ended;
    }
  }
  const removing = (out) => () => rmSync(`${it.dir}/${out}`, { recursive: true, force: true });
  await killWhileDrafting("other", removing("other"));
  const others = drafts();
  for (const prepare of [removing("out"), (attempt) => it.write(releases(200, `k: v${attempt}`))]) {
    await killWhileDrafting("out", prepare);
    succeeded(await it.run("export", "--out", "out"));
    assert.deepEqual(drafts(), others);
  }
});
