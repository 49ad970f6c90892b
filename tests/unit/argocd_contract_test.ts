import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  annotationEntries,
  formatAnnotation,
  hasWatchOnlyEntries,
  transferRoot,
  watchedPaths,
} from "../../lib/argocd/path_annotation.ts";
import { escapeEnvValue, expandEnvValue } from "../../lib/argocd/plugin.ts";
import { forAll } from "../support/property.ts";

Deno.test("plugin variables are expanded as Argo CD does it", () => {
  const cases = {
    "$KNOWN ${KNOWN}": "v v",
    "$UNKNOWN${KNOWN:-x}$constructor": "",
    "$$A": "$A",
    "$1x a$-b": "x ab",
    "$(A) a$.b a$": "$(A) a$.b a$",
  };
  for (const [written, received] of Object.entries(cases)) {
    assert.equal(expandEnvValue(written, { KNOWN: "v" }), received);
  }
});

Deno.test("an escaped value reaches the plugin as it was", async () => {
  const text = fc.string({ unit: fc.constantFrom("$", "{", "}", "A", "1", "-") });
  await forAll(text, (value) => assert.equal(expandEnvValue(escapeEnvValue(value), { A: "v" }), value));
});

Deno.test("the transfer root is the deepest folder that holds the source and every entry", () => {
  const cases = {
    "": ".",
    "/": ".",
    "web.yaml;values/*.yaml": "clusters/prod/apps",
    "web.yaml;../shared/v.yaml": "clusters/prod",
    "/clusters/*/apps": "clusters",
    "web.yaml;/nyl.toml": ".",
    "../../../../..": ".",
    ".; /nyl.toml": "clusters/prod/apps",
    "/clusters/prod; /": "clusters/prod",
  };
  const dir = "clusters/prod/apps";
  for (const [annotation, root] of Object.entries(cases)) {
    assert.equal(transferRoot(annotation, dir), root);
  }
});

Deno.test("an annotation has no entry that another covers, and none that Argo CD would misread", () => {
  assert.equal(
    formatAnnotation(annotationEntries(["b/x", "a/z", "b", "a-b", "c/d;e/f", "g/h "])),
    "/a/z;/a-b;/b;/c;/g",
  );
  assert.equal(formatAnnotation(annotationEntries(["a", "."])), "/");
  for (const name of ['a"b', "a\\b", "a\tb"]) assert.equal(annotationEntries([name]), undefined);
});

Deno.test("entries outside the folder to send are watched and not sent", () => {
  const cases = [
    [["apps/web/a.yaml", "charts/x", "nyl.toml"], "apps/web", "/apps/web/a.yaml; /charts/x; /nyl.toml"],
    [["a.yaml", "web/a.yaml"], "web", "/web/a.yaml; /a.yaml"],
    [["apps"], "apps/web", "/apps/web; /apps"],
    [["."], "bootstrap", "/bootstrap; /"],
    [["a", "b"], ".", "/a;/b"],
  ];
  for (const [entries, dir, annotation] of cases) {
    assert.equal(formatAnnotation(entries, dir), annotation);
    assert.equal(transferRoot(annotation, dir), dir);
    assert.equal(hasWatchOnlyEntries(annotation), dir !== ".");
    assert.deepEqual(annotationEntries(watchedPaths(annotation, dir)), entries);
  }
});
