// A Mac's disk ignores the case of names. These tests run anywhere, on a store that does the same.
import assert from "node:assert/strict";
import { host } from "../../lib/host/mod.ts";
import { writeFiles } from "../../lib/repository/files.ts";
import { diskStore } from "../../lib/repository/store.ts";
import { Tree } from "../../lib/repository/tree.ts";
import { tempDir } from "../support/nyl.ts";
import { folder } from "../support/repo.ts";

function onMac(test) {
  return () => {
    const { isMacOs } = host;
    host.isMacOs = () => true;
    try {
      test();
    } finally {
      host.isMacOs = isMacOs;
    }
  };
}

function treeIgnoringCase(files) {
  const disk = diskStore(folder(files).dir);
  const methods = ["kind", "list", "read"].map((name) => [name, (path) => disk[name](path.toLowerCase())]);
  return Tree.of({ ...disk, ...Object.fromEntries(methods) });
}

Deno.test(
  "a path in the wrong case is missing on a Mac, as it is for Argo CD",
  onMac(() => {
    const kindOf = (path) => treeIgnoringCase({ "apps/web/values.yaml": "a: 1", ".git/config": "" }).kind(path);
    assert.equal(kindOf("apps/web/values.yaml"), "file");
    for (const path of ["apps/web/Values.yaml", "apps/Web/values.yaml", "Apps", ".GIT/config"]) {
      assert.equal(kindOf(path), undefined, path);
    }
  }),
);

Deno.test(
  "files that a Mac would write over each other are refused",
  onMac(() => {
    const write = (...paths) => writeFiles(tempDir(), new Map(paths.map((path) => [path, new Uint8Array()])));
    write("templates/a.yaml", "templates/b.yaml");
    assert.throws(() => write("templates/a.yaml", "templates/A.yaml"), /"templates\/a.yaml" from "templates\/A.yaml"/);
    assert.throws(() => write("files/a", "Files/b"), /cannot tell "files" from "Files"/);
  }),
);
