import assert from "node:assert/strict";
import { readTar, writeTar } from "../../lib/repository/tar.ts";
import { folder } from "../support/repo.ts";
import { needs, runTool } from "../support/tools.ts";

const texts = {
  "Chart.yaml": "a",
  "empty": "",
  "block": "x".repeat(512),
  [`${"é".repeat(40)}/${"n".repeat(90)}`]: "long",
};
const files = new Map(Object.entries(texts).map(([path, text]) => [path, new TextEncoder().encode(text)]));

Deno.test("tar reads what we write, whatever order the files came in", needs("tar"), async () => {
  const out = folder({ "a.tar": writeTar(files) });
  await runTool("tar", ["-xf", "a.tar"], { cwd: out.dir });
  for (const [path, text] of Object.entries(texts)) assert.equal(out.read(path), text);
  assert.deepEqual(writeTar(new Map([...files].reverse())), writeTar(files));
  assert.deepEqual(readTar(writeTar(files)), files);
});

Deno.test("we read long names in each of tar's formats", needs("tar"), async () => {
  const { dir } = folder(texts);
  for (const format of ["ustar", "pax"]) {
    await runTool("tar", [`--format=${format}`, "-cf", "a.tar", ...files.keys()], { cwd: dir });
    assert.deepEqual(readTar(Deno.readFileSync(`${dir}/a.tar`)), files);
  }
});

Deno.test("an archive that is cut short is refused", () => {
  assert.throws(() => readTar(writeTar(new Map([["a", new Uint8Array(2000)]])).subarray(0, 1024)), /damaged/);
});
