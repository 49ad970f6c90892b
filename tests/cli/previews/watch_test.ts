import assert from "node:assert/strict";
import { app, fleet, readExport, ROOT } from "../../support/fleet.ts";
import { spawnNyl } from "../../support/nyl.ts";

/** Runs nyl with --watch. `until` waits for the round after which a condition holds, and returns all said since. */
function watching(it, ...args) {
  const child = spawnNyl([...args, ROOT, "--watch"], { cwd: it.dir, env: { NYL_CACHE_DIR: it.cache } });
  let said = "";
  const reading = [child.stdout, child.stderr].map(async (stream) => {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) said += text;
  });
  return {
    async until(pattern) {
      for (let tries = 0; !(pattern.test(said) && said.includes("watching for changes")); tries++) {
        assert.ok(tries < 1200, `expected ${pattern} in:\n${said}`);
        await new Promise((resolve) => setTimeout(resolve, 25));
      }
      const text = said;
      said = "";
      return text;
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await Promise.all([child.status, ...reading]);
    },
  };
}

Deno.test("export --watch redoes only what changed, sees new and removed files, and survives a broken save", async () => {
  const it = fleet({ "apps/a.yaml": app("a"), "apps/b.yaml": app("b"), "apps/c.yaml": app("c") });
  const exported = () => readExport(`${it.dir}/out`);
  await using watch = watching(it, "export", "--out", "out");
  await watch.until(/root and 3 more/);

  it.write({ "apps/a.yaml": app("a", "k: v") });
  await watch.until(/1 written, 0 removed\.\nnyl: rendered the root and 1 more/);
  assert.deepEqual(exported().a[0].data, { k: "v" });

  it.write({ "apps/a.yaml": "kind: NylRelease\n[" });
  await watch.until(/apps\/a\.yaml:\d+: invalid YAML[^]*watching/);
  assert.deepEqual(exported().a[0].data, { k: "v" });

  it.write({ "apps/a.yaml": null });
  await watch.until(/1 removed\.\nnyl: rendered the root and 0 more/);
  it.write({ "apps/new/deep/d.yaml": app("d") });
  await watch.until(/2 written[^]*watching/);
  it.write({ "apps/new/deep/d.yaml": app("d", "k: v") });
  await watch.until(/1 written[^]*watching/);
  assert.deepEqual([Object.keys(exported()), exported().d[0].data], [["b", "c", "d", "root"], { k: "v" }]);
});

Deno.test("check --watch reports a fault when it appears, and again when it is gone", async () => {
  const it = fleet({ "nyl.toml": "[profile.default.values]\nx = 1\n", "apps/a.yaml": app("a", "k: v{{ values.x }}") });
  await using watch = watching(it, "check");
  await watch.until(/0 errors/);
  it.write({ "nyl.toml": "[profile.default.values]\n" });
  await watch.until(/values\.x is undefined/);
  it.write({ "nyl.toml": "[profile.default.values]\nx = 2\n" });
  await watch.until(/0 errors/);
});
