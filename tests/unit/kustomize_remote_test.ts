import assert from "node:assert/strict";
import { looksLikeFile, remoteBase } from "../../lib/kustomize/remote.ts";

Deno.test("a remote base is split into repository, folder and revision as Kustomize does", () => {
  const cases = {
    "github.com/acme/ops/base/web?ref=v2": "https://github.com/acme/ops base/web v2",
    "https://github.com/acme/ops": "https://github.com/acme/ops . HEAD",
    "git::https://git.test/group/sub/ops.git/web?version=v1&timeout=90": "https://git.test/group/sub/ops.git web v1",
    "https://git.test/group/sub/ops//web/?ref=release/1": "https://git.test/group/sub/ops web release/1",
    "https://dev.azure.com/acme/p/_git/ops/web": "https://dev.azure.com/acme/p/_git/ops web HEAD",
    "git@git.test:acme/ops/web?ref=main": "git@git.test:acme/ops web main",
    "git@github.com/acme/ops.git": "git@github.com:acme/ops.git . HEAD",
    "ssh://git@git.test:2222/acme/ops/web": "ssh://git@git.test:2222/acme/ops web HEAD",
  };
  for (const [written, expected] of Object.entries(cases)) {
    const { url, name, version } = remoteBase(written);
    assert.equal([url, name, version].join(" "), expected);
  }
  for (const local of ["../base", "base.git/web", "gitlab.com/acme/ops", "/abs"]) {
    assert.equal(remoteBase(local), undefined);
  }
  assert.throws(() => remoteBase("https://me:word@git.test/a/b"), /holds credentials/);
  assert.throws(() => remoteBase("https://git.test/a/b//../c"), /leads outside/);
});

Deno.test("an HTTP URL is a file unless it looks like a repository", () => {
  const files = [
    "https://github.com/a/b/releases/download/v1/all.yaml",
    "https://get.test/operator",
    "https://a.test/x.json?ref=1",
  ];
  const repositories = [
    "https://github.com/a/b/base",
    "https://git.test/a/b?ref=v1",
    "https://git.test/a/b.git",
    "https://git.test/a/b//c",
  ];
  assert.deepEqual([...files, ...repositories].filter(looksLikeFile), files);
});
