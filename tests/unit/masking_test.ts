import assert from "node:assert/strict";
import { withoutFormerSecrets } from "../../lib/cluster/former_secrets.ts";
import { mask } from "../../lib/report/mask.ts";

const object = (kind, fields, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name: "a", ...metadata },
  ...fields,
});
const settings = (data, metadata) => object("ConfigMap", { data }, metadata);
const isSecret = (text) => text.includes("walrus");
const recording = (paths) => ({ annotations: { "nyl.niklasrosenstein.github.com/secret-fields": paths } });
const writtenBy = (...managers) => ({ managedFields: managers.map((manager) => ({ manager })) });

Deno.test("a Secret's values are masked, with a mark on those that differ", () => {
  for (const field of ["data", "stringData"]) {
    const before = object("Secret", { [field]: { same: "1", changed: "2", gone: "3" } });
    const after = object("Secret", { [field]: { same: "1", changed: "4" } });
    assert.deepEqual(mask(before, after, "base")[field], { same: "***", changed: "*** (before)", gone: "***" });
    assert.equal(mask(object("Secret", { [field]: "no mapping" }), undefined, "head")[field], "***");
  }
});

Deno.test("kubectl's copy of the whole object is left out", () => {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "{...}", "kept": "yes" };
  assert.deepEqual(mask(settings({}, { annotations }), undefined, "base").metadata.annotations, { kept: "yes" });
});

Deno.test("a value or key that holds a secret is masked, and so is what stands opposite it", () => {
  const [before, after] = [
    settings({ url: "old", plain: "a" }),
    settings({ url: "x://walrus", plain: "b", walrus: "c" }),
  ];
  assert.deepEqual(mask(before, after, "base", isSecret).data, { url: "*** (before)", plain: "a" });
  assert.deepEqual(mask(after, before, "head", isSecret).data, { "url": "*** (after)", "plain": "b", "***": "c" });
});

Deno.test("the items of a list stand opposite their namesakes, wherever those have moved", () => {
  const pod = (...pairs) => object("Pod", { env: pairs.map(([name, value]) => ({ name, value })) });
  const [before, after] = [pod(["PW", "old"], ["HOST", "db"]), pod(["HOST", "db"], ["PW", "walrus"])];
  assert.deepEqual(mask(before, after, "base", isSecret).env.map(({ value }) => value), ["*** (before)", "db"]);
});

Deno.test("a live field that is recorded as secret is masked, even if the release reads none any more", () => {
  const live = settings({ pw: "old", kept: "theirs", plain: "a" }, recording("/data/kept,/data/pw"));
  const [next, rendered] = [settings({ pw: "open", kept: "theirs", plain: "b" }), settings({ pw: "open", plain: "b" })];
  assert.deepEqual(withoutFormerSecrets({ live, next, rendered }, false).map(({ data }) => data), [
    { pw: "*** (before)", kept: "***", plain: "a" },
    { pw: "open", kept: "***", plain: "b" },
  ]);
});

Deno.test("a record of a mapping masks its keys too", () => {
  const [live] = withoutFormerSecrets({ live: settings({ old: "x" }, recording("/data")) }, false);
  assert.deepEqual(live.data, { "*** (before)": "*** (before)" });
});

Deno.test("in a release with secrets, all that the render lacks is masked unless only nyl wrote the object", () => {
  const shown = (hasSecrets, ...managers) => {
    const sides = { live: settings({ a: "old" }, writtenBy(...managers)), rendered: settings({ a: "new" }) };
    return withoutFormerSecrets(sides, hasSecrets)[0].data.a;
  };
  assert.deepEqual(
    [shown(true, "nyl"), shown(true, "nyl", "argocd-controller"), shown(true, "kubectl"), shown(false, "kubectl")],
    ["old", "*** (before)", "*** (before)", "old"],
  );
});
