import assert from "node:assert/strict";
import { parseGitmodules } from "../../lib/repository/git/submodules.ts";
import { folder } from "../support/repo.ts";

Deno.test(".gitmodules is read as git reads it", () => {
  const text = [
    '[submodule "a"]\n\tpath = old\n\turl = https://git.test/a.git ; a comment\n',
    '[core]\n\tpath = none-of-ours\n# [submodule "off"]\n#\tpath = off\n',
    '[Submodule "b]"] PATH = "with # and space" # a comment\r\n\tUpdate = "none"\r\n\turl = ../b\\\n.git\n',
    '[submodule "a"]\n\tpath = new \\"x\\"/größe  \n',
    "[submodule.c]\npath=c\nurl=git@git.test:c\n",
  ].join("");
  const { git } = folder({ ".gitmodules": text });
  const setting = (name, key) => git("config", "--file=.gitmodules", "--default=", `submodule.${name}.${key}`);
  const expected = ["a", "b]", "c"]
    .map((name) => ({
      path: setting(name, "path"),
      url: setting(name, "url"),
      skipped: setting(name, "update") === "none",
    }));
  assert.deepEqual(parseGitmodules(text), expected);
});
