import assert from "node:assert/strict";
import { fileOf, generate, generateEach, releasesAt, tryGenerate } from "../../support/generate.ts";
import { failed } from "../../support/nyl.ts";
import { generator, link, release } from "../../support/repo.ts";

/** Each case is a source and the files that it takes, in order and separated by spaces. */
async function assertTaken(files, cases) {
  const results = await generateEach(files, cases.map(([source]) => [source]));
  assert.deepEqual(results.map((applications, index) => [cases[index][0], applications.map(fileOf).join(" ")]), cases);
}

Deno.test("a selector is a file, a folder without its subfolders, or a glob", () =>
  assertTaken(releasesAt("a/x.yaml", "a/y.yml", "a/b/x.yaml", "a/b/c/x.yaml", "a-1/x.yaml", "c++(old)/x.yaml"), [
    [{ path: "a/x.yaml" }, "a/x.yaml"],
    [{ path: "a" }, "a/x.yaml a/y.yml"],
    [{ path: "/a/b/../b/" }, "a/b/x.yaml"],
    [{ path: "a/*/x.yaml" }, "a/b/x.yaml"],
    [{ path: "*/b" }, "a/b/x.yaml"],
    [{ path: "a/**" }, "a/b/c/x.yaml a/b/x.yaml a/x.yaml a/y.yml"],
    [{ path: "**/*.yml" }, "a/y.yml"],
    [{ path: "**/b/**/x.yaml" }, "a/b/c/x.yaml a/b/x.yaml"],
    [{ path: "{a-1,a/b}/*.yaml" }, "a/b/x.yaml a-1/x.yaml"],
    [{ path: "a-{1..3}" }, "a-1/x.yaml"],
    [{ path: "a/[!x].y?l" }, "a/y.yml"],
    [{ path: "c++(o*)/*" }, "c++(old)/x.yaml"],
    [{ paths: ["a/*.yaml", "a", "a/x.yaml"] }, "a/x.yaml a/y.yml"],
  ]));

Deno.test("include and exclude match names, or paths if they have a slash, and exclude wins", () => {
  const names = "prod-a.yaml prod-backup.yaml core-b.yaml test-c.yaml .hidden.yaml _draft.yaml e.json sub/f.yaml";
  const files = releasesAt(...names.split(" ").map((name) => `d/${name}`));
  const source = (include, exclude) => ({ path: "d/**", include, exclude });
  return assertTaken(files, [
    [source(null, null), "d/core-b.yaml d/prod-a.yaml d/prod-backup.yaml d/sub/f.yaml d/test-c.yaml"],
    [source(["prod-*.yaml", "core-*.yaml"], [".*", "_*", "test-*", "*-backup.yaml"]), "d/core-b.yaml d/prod-a.yaml"],
    [source([".*", "_*"], []), "d/.hidden.yaml d/_draft.yaml"],
    [source(["e.json", "f*"], null), "d/e.json d/sub/f.yaml"],
    [source(["d/*/*.yaml"], null), "d/sub/f.yaml"],
    [source(["**/*.yaml"], ["d/*"]), "d/sub/f.yaml"],
    [source(["{f,core-b}.yaml"], ["./d/sub/"]), "d/core-b.yaml"],
  ]);
});

Deno.test("wildcards pass over parked folders, and nothing enters .git or .nyl", () =>
  assertTaken(releasesAt("a/x.yaml", "a/_old/x.yaml", "a/.new/x.yaml", "a/.nyl/x.yaml", ".git/x.yaml"), [
    [{ path: "**" }, "a/x.yaml"],
    [{ path: "a/_old" }, "a/_old/x.yaml"],
    [{ path: "**", exclude: [] }, "a/.new/x.yaml a/_old/x.yaml a/x.yaml"],
  ]));

Deno.test("symbolic links are followed, and loops end", async () => {
  const files = { ...releasesAt("real/x.yaml"), "apps/b": link("../real"), "real/up": link(".."), "apps/o": link("o") };
  assert.deepEqual((await generate(files, generator({ path: "apps/**" }))).map(fileOf), ["apps/b/x.yaml"]);
});

Deno.test("a link that leads outside does no harm while it is not read", async () => {
  const files = { "apps/web.yaml": release("web"), "apps/result": link("/nowhere/build") };
  assert.deepEqual((await generate(files)).map(fileOf), ["apps/web.yaml"]);
});

Deno.test("nothing outside the repository can be selected", async () => {
  const files = { "a/x.yaml": link("../../x.yaml"), "b": link("/nowhere"), "c/x.yaml": link("gone.yaml") };
  failed(
    await tryGenerate(files, ["../x", "a", "b/*", "c", "*/../..", ".git"].map((path) => generator({ path }))),
    '"../x" leads outside the repository',
    "a/x.yaml: is a symbolic link that leads outside",
    "b: is a symbolic link that leads outside",
    "c/x.yaml: is a symbolic link that leads nowhere",
    "has .. after a wildcard",
    'the selector ".git" matches no path',
  );
});
