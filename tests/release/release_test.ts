import assert from "node:assert/strict";
import { chmodSync, cpSync } from "node:fs";
import { dirname } from "node:path";
import { blocksOf } from "../support/markdown.ts";
import { projectRoot, tempDir } from "../support/nyl.ts";
import { folder } from "../support/repo.ts";
import { readMachO } from "./mach_o.ts";
import { needs, onlyWith, requireTool, runTool } from "../support/tools.ts";

const native = Deno.build.arch === "aarch64" ? "arm64" : "amd64";
const task = (args, env) =>
  new Deno.Command(Deno.execPath(), { args, cwd: projectRoot, env: { NO_COLOR: "1", ...env } }).output();
const textOf = ({ stdout, stderr }) => new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);

async function succeeding(args, env) {
  const result = await task(args, env);
  assert.ok(result.success, textOf(result));
  return textOf(result);
}

/** Renders the example's templated fleet with no network, and with no program at all on PATH. */
async function assertSelfContained(binary) {
  const dir = tempDir();
  Deno.copyFileSync(binary, `${dir}/nyl`);
  cpSync(`${projectRoot}/examples/monorepo`, `${dir}/fleet`, { recursive: true });
  const bare = ["--net", "--map-root-user", "env", "-i", "PATH=/nowhere", "NYL_APPGEN_REPO_PATH_OVERRIDE=fleet"];
  await runTool("unshare", [...bare, "./nyl", "export", "fleet/bootstrap/apps.yaml", "--out", "out"], { cwd: dir });
  assert.match(Deno.readTextFileSync(`${dir}/out/storefront/manifests.yaml`), /https:\/\/shop\.dev\.example\.com/);
}

Deno.test("the release archives", async (t) => {
  const dist = tempDir();
  await succeeding(["task", "dist"], { NYL_DIST: dist });
  const sums = await runTool("sha256sum", ["--check", "SHA256SUMS"], { cwd: dist });
  const unpacked = {};
  for (const [archive, name, target] of sums.matchAll(/^(nyl-.*-(\w+-\w+))\.tar\.gz/gm)) {
    await runTool("tar", ["-xf", archive], { cwd: dist });
    unpacked[target] = `${dist}/${name}`;
  }

  await t.step("hold each target, with the licences of what is in it and of nothing else", () => {
    assert.deepEqual(Object.keys(unpacked), ["darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64"]);
    const licences = Deno.readTextFileSync(`${unpacked["darwin-arm64"]}/THIRD_PARTY_LICENSES`);
    for (const name of ["Bun", "js-yaml", "minijinja-js", "valibot"]) {
      assert.match(licences, new RegExp(`^${name} \\d`, "m"));
    }
    assert.doesNotMatch(licences, /fast-check/);
    assert.match(Deno.readTextFileSync(`${unpacked[`linux-${native}`]}/LICENSE`), /^MIT License/);
  });

  await t.step(
    "hold a binary that needs nothing else",
    () => assertSelfContained(`${unpacked[`linux-${native}`]}/nyl`),
  );

  await t.step("hold a program for each Mac, with no signature that macOS would kill it for", () => {
    assert.deepEqual(["amd64", "arm64"].map((it) => readMachO(`${unpacked[`darwin-${it}`]}/nyl`)), [
      { processor: "amd64", signature: "absent" },
      { processor: "arm64", signature: "valid" },
    ]);
  });

  await t.step({
    name: "hold an arm64 binary that passes the smoke tests under emulation",
    ...native === "arm64" ? onlyWith("another architecture than arm64", false) : needs("qemu-aarch64-static"),
    async fn() {
      const { dir } = folder({
        nyl: `#!/bin/sh\nexec qemu-aarch64-static -L /usr/aarch64-linux-gnu ${unpacked["linux-arm64"]}/nyl "$@"\n`,
      });
      chmodSync(`${dir}/nyl`, 0o755);
      await succeeding(["test", "-A", "--no-check", "tests/cli/commands/smoke_test.ts"], { NYL_BIN: `${dir}/nyl` });
    },
  });
});

// With any Deno executable for a runtime, the result does not run, but all that would be embedded is.
Deno.test("deno compile embeds the template engine and every command, and no library of the tests", async () => {
  const dist = tempDir();
  await succeeding(["task", "build", native], { NYL_DIST: dist, DENORT_BIN: Deno.execPath() });
  const binary = Buffer.from(Deno.readFileSync(`${dist}/nyl-linux-${native}`).buffer);
  const engine = Deno.readFileSync(`${projectRoot}/node_modules/minijinja-js/dist/web/minijinja_js_bg.wasm`);
  assert.ok(binary.includes(engine));
  assert.ok(binary.includes("Print a completion script for a shell"));
  assert.ok(!binary.includes(Deno.readFileSync(`${projectRoot}/node_modules/fast-check/package.json`)));
});

Deno.test("the README's commands render the example and install nyl, in a fresh clone with an empty home", async () => {
  const [home, cwd] = [tempDir(), `${tempDir()}/nyl`];
  await runTool("git", ["clone", "--quiet", `file://${projectRoot}`, cwd]);
  const commands = blocksOf("README.md").flatMap(({ body }) => body.split("\n"));
  const PATH = [dirname(requireTool("npx")), "/usr/bin", "/bin"].join(":");
  const env = { HOME: home, PATH, DENO_DIR: `${home}/.cache/deno`, npm_config_cache: `${home}/.npm` };
  const run = (part) => runTool("sh", ["-c", commands.find((line) => line.includes(part))], { cwd, env });

  assert.match(await run("task nyl render"), /^kind: Application$/m);
  await run("task install");
  Deno.removeSync(cwd, { recursive: true });
  await assertSelfContained(`${home}/.local/bin/nyl`);
});

Deno.test("the release workflow is clean under actionlint", needs("actionlint"), async () => {
  assert.equal(await runTool("actionlint", [".github/workflows/release.yaml"], { cwd: projectRoot }), "");
});
