import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { exampleCheckout } from "../../support/example.ts";
import { blocksOf, pages } from "../../support/markdown.ts";
import { baseEnv, nyl, nylOnPath, projectRoot, succeeded, tempDir } from "../../support/nyl.ts";
import { folder } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

/** `...` on a line of its own stands for any lines. */
const patternOf = (shown) =>
  new RegExp(
    `^${
      shown.split("\n").slice(0, -1).map((it) => it.trim() === "..." ? "(?:.*\n)*" : `${RegExp.escape(it)}\n`).join("")
    }$`,
  );

// Each page starts in a checkout of the example, which the docs call /src/fleet, and gets the files that it shows.
// `$clone` is this repository.
for (const page of pages) {
  const blocks = blocksOf(page);
  if (!blocks.some(({ language }) => language === "console")) continue;
  const shows = (pattern) => blocks.some(({ title, body }) => title && pattern.test(`${title}\n${body}`));
  const programs = [...shows(/Chart\.yaml/) ? ["helm"] : [], ...shows(/kustomization|patches:/i) ? ["kustomize"] : []];
  Deno.test(`the commands in ${page} print what it shows`, needs(...programs), async () => {
    const checkout = exampleCheckout();
    const env = {
      ...baseEnv,
      PATH: `${nylOnPath()}:${baseEnv.PATH}`,
      NYL_CACHE_DIR: checkout.cache,
      TMPDIR: tempDir(),
      clone: projectRoot,
    };
    let cwd = checkout.dir;
    for (const { language, title, body } of blocks) {
      if (title) folder({ [title]: body }, cwd);
      for (const [, command, shown] of language === "console" ? body.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm) : []) {
        const args = ["-c", `{ ${command}\n} 2>&1; pwd >&2`];
        const { stdout, stderr } = await new Deno.Command("bash", { args, cwd, env, clearEnv: true }).output();
        cwd = new TextDecoder().decode(stderr).trim();
        assert.match(new TextDecoder().decode(stdout).replaceAll(checkout.dir, "/src/fleet"), patternOf(shown));
      }
    }
  });
}

Deno.test("every link between pages leads to a file and a heading", () => {
  const read = (path) => Deno.readTextFileSync(path);
  const anchorsIn = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, it]) =>
      it.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
    );
  for (const page of pages.map((it) => `${projectRoot}/${it}`)) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)) {
      const target = file ? `${dirname(page)}/${file}` : page;
      assert.ok(existsSync(target) && (!anchor || anchorsIn(target).includes(anchor)), `${page}: ${link}`);
    }
  }
});

Deno.test("the page of commands names every command and flag, and no page uses a flag that a command lacks", async () => {
  const reference = Deno.readTextFileSync(`${projectRoot}/docs/commands.md`);
  const shown = pages.flatMap(blocksOf).flatMap(({ body }) => body.split("\n"));
  const commands = succeeded(await nyl(["--help"])).split("Commands:\n")[1].split("\n\n")[0].match(/(?<=^ {2})\w+/gm);
  for (const name of commands) {
    const flags = succeeded(await nyl([name, "--help"])).match(/(?<=^ +(-\w, )?)--[\w-]+/gm);
    for (const word of [`nyl ${name}`, ...flags]) {
      assert.ok(reference.includes(word), `${word} is not in docs/commands.md`);
    }
    for (const line of shown.flatMap((it) => it.match(new RegExp(`\\bnyl ${name} [^|&;>#]*`, "g")) ?? [])) {
      for (const flag of line.match(/ --[\w-]+/g) ?? []) assert.ok(flags.includes(flag.trim()), line);
    }
  }
});
