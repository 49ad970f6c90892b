import assert from "node:assert/strict";
import { host } from "../../lib/host/mod.ts";
import { listedAhead } from "../../lib/repository/listed_ahead.ts";
import { diskStore } from "../../lib/repository/store.ts";
import { folder } from "../support/repo.ts";

const withSpareCore = { ignore: host.cores() === 1 };

Deno.test("a store answers the same however far it was listed ahead", withSpareCore, async () => {
  const names = Array.from({ length: 120 }, (_, at) => `apps/a${at}`);
  const { dir } = folder(Object.fromEntries(names.map((name) => [`${name}/r.yaml`, ""])));
  Deno.symlinkSync("apps", `${dir}/link`);
  const disk = diskStore(dir);
  const folders = [".", "apps", ...names];
  const paths = [
    ...folders,
    "link",
    "missing",
    "missing/r.yaml",
    ...names.flatMap((it) => [`${it}/r.yaml`, `${it}/x`]),
  ];

  for (const count of [1, folders.length]) {
    const listed = [];
    const { promise, resolve } = Promise.withResolvers();
    const list = (path) => (listed.push(path) === count && resolve(), disk.list(path));
    const ahead = await listedAhead({ ...disk, list }, promise);
    assert.equal(listed.length === folders.length, count === folders.length, "it stops when the wait is over");
    assert.deepEqual(paths.map(ahead.kind), paths.map(disk.kind));
    assert.deepEqual(folders.map(ahead.list), folders.map(disk.list));
    assert.deepEqual(listed.toSorted(), folders.toSorted(), "each folder is listed once");
  }
});
