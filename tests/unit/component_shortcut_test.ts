import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseShortcut } from "../../lib/controllers/component/shortcut.ts";
import { forAll } from "../support/property.ts";

const word = fc.stringMatching(/^[a-z][a-z0-9.-]{0,8}$/);
const path = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join("/"));
const repository = fc.tuple(word, word, path).chain(([user, host, path]) =>
  fc.constantFrom(
    `https://${host}`,
    `http://${host}:8080/${path}`,
    `oci://${host}:5000/${path}`,
    `oci://${user}:secret@${host}/${path}`,
    `git+https://${user}@${host}/${path}.git`,
    `git+ssh://${user}@${host}:2222/${path}`,
    `git+${user}@${host}:${path}`,
  )
);
const version = fc.oneof(path, fc.constantFrom("1.2.3-rc.1+build", ">=1.0 <2", `sha256:${"ab".repeat(32)}`));
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });

Deno.test("a shortcut gives back the parts that it was made of", async () => {
  await forAll(repository, optional(path), optional(version), (repository, name, version) => {
    // With no path to the repository, https://a@b/c is a user at a host.
    fc.pre(!/^https:/.test(repository) || !version?.includes("/"));
    const kind = repository + (name ? `#${name}` : "") + (version ? `@${version}` : "");
    assert.deepEqual(parseShortcut(kind), { repository, name, version });
  });
});

Deno.test("no text makes the parser throw or lose anything but a separator", async () => {
  const tail = fc.string({ unit: fc.constantFrom(..."#@:/ab") });
  await forAll(fc.constantFrom("https://", "oci://", "git+"), tail, (scheme, rest) => {
    const { repository, name = "", version = "" } = parseShortcut(scheme + rest);
    const bare = (text) => text.replace(/[#@]/g, "");
    assert.equal(bare(repository + name + version), bare(scheme + rest));
  });
});

Deno.test("a kind without a scheme is a local component", () => {
  for (const kind of ["Bucket", "storage/v2/Bucket", "git/Repository", "https", "a#b@c"]) {
    assert.equal(parseShortcut(kind), undefined);
  }
});
