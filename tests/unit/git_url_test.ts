import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isSameRepository, parseGitUrl } from "../../lib/repository/git/url.ts";
import { forAll, textOf } from "../support/property.ts";

const host = fc.constantFrom("git.invalid", "git.invalid.example.test", "forge", "[::1]");
const path = fc.array(fc.constantFrom("ops", "fleet", "fleet-2", "a.b"), { minLength: 1, maxLength: 2 })
  .map((segments) => segments.join("/"));
const spelling = fc.tuple(
  fc.constantFrom("https://H/", "https://me@H:443/", "http://H/", "ssh://git@H/", "git+ssh://H:22/", "git@H:", " H:/"),
  fc.constantFrom("", "/", ".git", ".git/", " "),
  fc.boolean(),
).map(([start, end, shouted]) => (host, path) => {
  const url = start.replace("H", host) + path + end;
  return shouted ? url.toUpperCase() : url;
});

Deno.test("two URLs name one repository exactly when host and path agree, however they are spelt", async () => {
  await forAll(spelling, spelling, host, host, path, path, (first, second, hostA, hostB, pathA, pathB) => {
    assert.ok(isSameRepository(first(hostA, pathA), second(hostA, pathA)));
    assert.equal(isSameRepository(first(hostA, pathA), second(hostB, pathB)), hostA === hostB && pathA === pathB);
  });
});

Deno.test("user@host/path is recognised as the checkout's repository, though git cannot fetch it", () => {
  assert.ok(isSameRepository("git@git.invalid/ops/fleet", "https://git.invalid/ops/fleet.git"));
  assert.equal(parseGitUrl("git@git.invalid/ops/fleet"), undefined);
});

Deno.test("a port tells servers apart only within one protocol, and case counts on disk", () => {
  assert.ok(isSameRepository("ssh://git.invalid:2222/a", "https://git.invalid/a"));
  assert.ok(!isSameRepository("https://git.invalid:8443/a", "https://git.invalid/a"));
  assert.ok(isSameRepository("/srv/a/.git", "file:///srv/a"));
  assert.ok(!isSameRepository("/srv/a", "/srv/A"));
});

Deno.test("nothing that git would take for an option or a helper program is a URL", async () => {
  const start = fc.constantFrom("-", "ext::", "fd::", "ftp://", "ssh://-", "git@-", "https://git.invalid/\n");
  await forAll(start, textOf(["a", "/", ":", ".", "-", " ", "="]), (prefix, rest) => {
    assert.equal(parseGitUrl(`${prefix}x${rest}`), undefined);
  });
});

Deno.test("a Git host's addresses for one repository are the same, and those of the next are not", () => {
  const addresses = [
    ["https://github.com/o/R", "ssh://git@ssh.github.com:443/o/R.git", "git@github.com:o/R.git"],
    ["https://gitlab.com/o/g/R.git", "ssh://git@altssh.gitlab.com:443/o/g/R.git", "git@gitlab.com:o/g/R"],
    ["https://me@bitbucket.org/o/R.git", "ssh://git@altssh.bitbucket.org:443/o/R"],
    [
      "https://o@dev.azure.com/o/my%20project/_git/R",
      "git@ssh.dev.azure.com:v3/o/my project/R",
      "o@vs-ssh.visualstudio.com:v3/o/my%20project/R",
      "https://o.visualstudio.com/my%20project/_git/R",
      "https://o.visualstudio.com/DefaultCollection/my%20project/_git/R",
    ],
    ["https://dev.azure.com/o/_git/R", "git@ssh.dev.azure.com:v3/o/R/R", "https://o.visualstudio.com/_git/R"],
    ["https://git.invalid/scm/p/R.git", "ssh://git@git.invalid:7999/p/R.git"],
    ["https://tools.invalid/bitbucket/scm/~me/R.git", "git@tools.invalid:~me/R.git"],
    ["https://review.invalid/a/p/R", "ssh://me@review.invalid:29418/p/R"],
    ["https://forge.invalid/scm/p/R", "git@forge.invalid:scm/p/R"],
  ];
  const urls = addresses.flatMap((list, index) =>
    ["one", "two"].flatMap((name) => list.map((url) => [url.replace(/\bR\b/g, name), `${index} ${name}`]))
  );
  for (const [a, first] of urls) {
    for (const [b, second] of urls) assert.equal(isSameRepository(a, b), first === second, `${a} and ${b}`);
  }
});
