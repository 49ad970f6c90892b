import assert from "node:assert/strict";
import { generateEach } from "../../support/generate.ts";
import { failed } from "../../support/nyl.ts";
import { generator, release, repo } from "../../support/repo.ts";

const WARNING = "nyl-release-customization-warning";
const automated = { prune: true, selfHeal: true };
const syncOptions = ["ServerSideApply=true", "ApplyOutOfSyncOnly=true"];
const sync = (syncPolicy) => ({ spec: { syncPolicy } });
const info = [{ name: "Owner", value: "web" }];

/** What a release asks for, what the generator's `policy` is, and what comes of it beyond the `ignored` fields. */
const CASES = {
  "+ appends to the generator's list": {
    override: sync({ "+syncOptions": ["RespectIgnoreDifferences=false"] }),
    spec: { syncPolicy: { automated, syncOptions: [...syncOptions, "RespectIgnoreDifferences=false"] } },
  },
  "an appended sync option takes the place of its opposite": {
    override: sync({ "+syncOptions": ["ServerSideApply=false"] }),
    spec: { syncPolicy: { automated, syncOptions: ["ServerSideApply=false", "ApplyOutOfSyncOnly=true"] } },
  },
  "mappings merge, lists are replaced, and appends come last": {
    override: sync({ "+syncOptions": ["B=1"], "syncOptions": ["A=1"], "automated": { prune: false } }),
    spec: { syncPolicy: { automated: { prune: false, selfHeal: true }, syncOptions: ["A=1", "B=1"] } },
  },
  "null removes a field, and an empty mapping is a value": {
    override: sync({ automated: null, retry: {} }),
    spec: { syncPolicy: { syncOptions, retry: {} } },
  },
  "the defaults allow preferences, info and ignoreDifferences, and no more": {
    override: {
      metadata: {
        annotations: { "pref.argocd.argoproj.io/default-view": "pods", "a.test/b": "c" },
        labels: { a: "b" },
      },
      spec: { "+info": info, "ignoreDifferences": [{ kind: "Secret" }], "revisionHistoryLimit": 1 },
    },
    metadata: { annotations: { "pref.argocd.argoproj.io/default-view": "pods" } },
    spec: { info, ignoreDifferences: [{ kind: "Secret" }] },
    ignored: 'disallowed=3 (metadata.annotations."a.test/b", metadata.labels.a, spec.revisionHistoryLimit)',
  },
  "null allowedPaths means the defaults": {
    policy: { allowedPaths: null },
    override: { spec: { info } },
    spec: { info },
  },
  "empty allowedPaths allows nothing": {
    policy: { allowedPaths: [] },
    override: { spec: { info } },
    ignored: "disallowed=1 (spec.info)",
  },
  "* is one segment": {
    policy: { allowedPaths: ["spec.*", "metadata.labels.*"] },
    override: { metadata: { labels: { "a.test/b": "c" } }, spec: { info, syncPolicy: { retry: { limit: 1 } } } },
    metadata: { labels: { "a.test/b": "c" } },
    spec: { info },
    ignored: "disallowed=1 (spec.syncPolicy.retry.limit)",
  },
  "deny beats allow, covers what is below, takes braces and sees through +": {
    policy: { deniedPaths: ["spec.syncPolicy.{automated,syncOptions}"] },
    override: sync({ "automated": { prune: false }, "+syncOptions": ["A=1"] }),
    ignored: "disallowed=2 (spec.syncPolicy.+syncOptions, spec.syncPolicy.automated.prune)",
  },
  "setting a parent does not get round a denied child": {
    policy: { deniedPaths: ["spec.syncPolicy.automated.prune"] },
    override: sync(null),
    ignored: "disallowed=1 (spec.syncPolicy)",
  },
  "one item of a list can be denied": {
    policy: { deniedPaths: ["spec.syncPolicy.syncOptions.Replace=*"] },
    override: sync({ "+syncOptions": ["Replace=true"] }),
    ignored: "disallowed=1 (spec.syncPolicy.+syncOptions)",
  },
  "so can one field of a list's items": {
    policy: { deniedPaths: ["spec.ignoreDifferences.*.jqPathExpressions"] },
    override: { spec: { ignoreDifferences: [{ kind: "Secret", jqPathExpressions: [".data"] }] } },
    ignored: "disallowed=1 (spec.ignoreDifferences)",
  },
  "no policy opens identity, project, source, destination, operation or status": {
    policy: { allowedPaths: ["**"] },
    override: {
      kind: "Secret",
      metadata: { name: "a", namespace: "b" },
      spec: { project: "a", source: { helm: {} }, "+sources": [{}], sourceHydrator: {}, destination: { name: "a" } },
      operation: { sync: {} },
      status: null,
    },
    ignored: "disallowed=10 (kind, metadata.name, metadata.namespace, operation.sync, spec.+sources, +5 more)",
  },
  "a value of the wrong type is invalid, and an unknown field unsupported": {
    override: {
      spec: {
        colour: 1,
        info: info[0],
        syncPolicy: { "automated": { prune: "no" }, "+retry": [], "+syncOptions": "A" },
      },
    },
    ignored: "invalid=4 (spec.info, spec.syncPolicy.+retry, spec.syncPolicy.+syncOptions, " +
      "spec.syncPolicy.automated.prune); unsupported=1 (spec.colour)",
  },
  "__proto__ is just a key": {
    policy: { allowedPaths: ["**"] },
    override: JSON.parse('{"__proto__": {"kind": "A"}, "metadata": {"labels": {"constructor": "a"}}}'),
    metadata: { labels: { constructor: "a" } },
    ignored: "unsupported=1 (__proto__.kind)",
  },
};

Deno.test("a release's overrides follow the generator's policy", async (t) => {
  const cases = [{}, ...Object.values(CASES)];
  const files = cases.map(({ override = null }, index) => [
    `${index}/web.yaml`,
    release("web", { argocd: { applicationOverride: override } }),
  ]);
  const [[plain], ...results] = await generateEach(
    Object.fromEntries(files),
    cases.map(({ policy = null }, index) => [
      { path: `${index}` },
      { syncPolicy: { automated, syncOptions }, releaseCustomization: policy },
    ]),
  );
  for (const [index, [name, { metadata, spec, ignored }]] of Object.entries(CASES).entries()) {
    const warning = { name: WARNING, value: `Ignored NylRelease applicationOverride fields: ${ignored}` };
    await t.step(name, () =>
      assert.deepEqual(results[index], [{
        ...plain,
        metadata: { name: "web", namespace: `case-${index + 1}`, ...metadata },
        spec: {
          ...plain.spec,
          source: { ...plain.spec.source, path: `${index + 1}` },
          ...spec,
          ...ignored && { info: [...spec?.info ?? [], warning] },
        },
      }]));
  }
});

Deno.test("a misspelt denied path is refused, and any other is taken", async () => {
  const denying = (deniedPaths) =>
    repo({ "apps/a.yaml": release("a"), "root.yaml": generator(undefined, { releaseCustomization: { deniedPaths } }) });
  const slips = {
    "spec.syncpolicy.automated": "syncPolicy",
    "spec.syncPolicy.+syncOptions": "syncOptions",
    "spec.syncPolicy.automated.{prune,selfHael}": "selfHeal",
    "spec.ignoreDifferences.*.jsonPointer": "jsonPointers",
    "spec.*.automatd": "automated",
    "**.allowEmtpy": "allowEmpty",
    "metdata.labels": "metadata",
    "spec.destinaton": "destination",
  };
  const stderr = failed(await denying(Object.keys(slips)).nyl(["render", "root.yaml"]), /^root.yaml:\d+: the denied/);
  assert.deepEqual([...stderr.matchAll(/Did you mean "(.*)"/g)].map(([, name]) => name), Object.values(slips));

  const fine = ["spec.sources", "metadata.name", "metadata.labels.label", "spec.syncPolicy.syncOptions.Replace=true"];
  assert.equal((await denying([...fine, "spec.sync*.retry", "**.prune", "spec.future"]).render("root.yaml")).length, 1);
});
