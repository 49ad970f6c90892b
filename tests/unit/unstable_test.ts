import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isIgnored } from "../../lib/argocd/ignore_differences.ts";
import { markWords } from "../../lib/fleet/unstable.ts";
import { forAll } from "../support/property.ts";

Deno.test("what is random in a text is marked the same whatever the draw, and the rest stays", async () => {
  const bytes = (length) =>
    fc.uint8Array({ minLength: length, maxLength: length }).filter((it) => new Set(it).size > 12);
  const pem = fc.integer({ min: 100, max: 200 }).chain(bytes).map((it) =>
    it.toBase64().replace(/.{64}/g, "$&\n").trim()
  );
  const draws = fc.uniqueArray(fc.tuple(bytes(18), pem), {
    minLength: 2,
    maxLength: 2,
    selector: ([it]) => it.toHex(),
  });
  await forAll(draws.filter(([a, b]) => a[1] !== b[1]), (pair) => {
    const [a, b] = pair.map(([password, key]) =>
      `url: db://app:${password.toBase64()}@one\n-----BEGIN KEY-----\n${key}\n-----END`
    );
    assert.equal(markWords(a, b), "url: db://app:(unstable)@one\n-----BEGIN KEY-----\n(unstable)\n-----END");
  });
  assert.equal(markWords("at 17:48:14.5 UTC", "at 17:48:15.25 UTC"), "at (unstable) UTC");
  assert.equal(markWords("11111111-2222-4333-8444-555555555555", "aaaaaaaa-bbbb-4333-8ccc-dddddddddddd"), "(unstable)");
  assert.equal(markWords("user: a\npassword: x#1 !", "user: a\npassword: &&y"), "user: a\n(unstable)");
});

Deno.test("ignoreDifferences covers the fields that its pointers and paths lead to, and all below them", () => {
  const object = { apiVersion: "apps/v1", kind: "Deployment", spec: { env: [{ name: "A" }, { name: "KEY" }] } };
  const identity = { group: "apps", kind: "Deployment", namespace: "shop", name: "web" };
  const verdict = (rule) =>
    isIgnored([{ group: "apps", kind: "Deployment", ...rule }], object, identity, [
      ...["spec", "env", 1, "value"],
    ]);
  const cases = [
    [{ jsonPointers: ["/spec/env/1/value"] }, "yes"],
    [{ jsonPointers: ["/spec"], namespace: "shop" }, "yes"],
    [{ jsonPointers: ["/spec/env/0"] }, "no"],
    [{ jsonPointers: ["/spec/env/1/value/deeper"] }, "no"],
    [{ jsonPointers: ["/spec"], group: "" }, "no"],
    [{ jsonPointers: ["/spec"], namespace: "other" }, "no"],
    [{ jqPathExpressions: [".spec.env[]?.value"] }, "yes"],
    [{ jqPathExpressions: ['.spec.env[] | select(.name == "KEY")'] }, "yes"],
    [{ jqPathExpressions: ['.spec.env[] | select(.name == "A").value'] }, "no"],
    [{ jqPathExpressions: ['.spec.env[] | select(.name | test("K"))'] }, "maybe"],
    [{ managedFieldsManagers: ["helm"] }, "no"],
  ];
  for (const [rule, expected] of cases) assert.equal(verdict(rule), expected, JSON.stringify(rule));
});
