import assert from "node:assert/strict";
import { chart, helmChart } from "../../support/charts.ts";
import { application, fleet, pluginSource, readExport, ROOT } from "../../support/fleet.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall } from "../../support/programs.ts";
import { configMap, release } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

const secret = (name, ...lines) => configMap(name, ...lines).replace("ConfigMap", "Secret");
const TEMPLATES = {
  "templates/main.yaml": configMap("main", "replicas: v{{ .Values.replicas }}"),
  "templates/url.yaml": configMap("url", "url: postgres://app:p{{ randAlphaNum 20 }}@{{ .Values.host }}/db"),
  "templates/password.yaml": secret("password", "a/b: {{ .Values.password | default (randAscii 30) | b64enc }}"),
};
const releaseWith = (values, spec) => [
  release("a", spec),
  helmChart("a", "/chart", { values: { replicas: 1, host: "one", ...values } }),
];
const randomFleet = (templates, spec) => fleet({ ...chart("chart", templates), "apps/a.yaml": releaseWith() }, spec);
const changed = ({ sections }) => sections.flatMap(({ changes }) => changes.map(({ name }) => name));

Deno.test("diff shows the real change, and names the random fields apart", needs("helm"), async () => {
  const it = randomFleet({
    ...TEMPLATES,
    "templates/key.yaml": configMap("key", 'pem: {{ genPrivateKey "ecdsa" | quote }}', "id: v{{ uuidv4 }}"),
    "templates/time.yaml": configMap("time", 'at: {{ now | date "2006-01-02T15:04:05" | quote }}'),
    "templates/job.yaml": configMap("job-x{{ randAlpha 8 | lower }}", "host: {{ .Values.host }}"),
  });
  const report = await it.write({ "apps/a.yaml": releaseWith({ replicas: 2 }) }).diff();
  assert.deepEqual(changed(report), ["main"]);
  assert.ok(report.notCompared.includes("a: Secret password changes on each render, in data.a/b."));

  const beside = await it.write({ "apps/a.yaml": releaseWith({ host: "two", password: "fixed" }) }).diff();
  assert.deepEqual(changed(beside).sort(), ["job-(unstable)", "password", "url"]);
  const { diff } = beside.sections[0].changes.find(({ name }) => name === "url");
  assert.match(diff, /^\+ {2}url: .?postgres:\/\/app:\(unstable\)@two/m);
});

Deno.test("a time that moves on between the renders of only one side is no change", needs("helm"), async () => {
  const time = configMap("time", 'at: {{ now | date "15:04:05" | quote }}');
  const it = randomFleet({ "templates/main.yaml": TEMPLATES["templates/main.yaml"], "templates/time.yaml": time });
  it.write({ "apps/a.yaml": releaseWith({ replicas: 2 }) });
  // The first two renders wait for a second to begin, so that the third falls into it too. The fourth is held back.
  const env = beforeEachCall(
    "helm",
    `[ "$1" != template ] || for n in 1 2 3 4; do
      mkdir ${tempDir()}/$n 2>/dev/null || continue
      case $n in 1|2) s=$(date +%s); while [ $(date +%s) = $s ]; do sleep 0.02; done;; 4) sleep 1;; esac
      break
    done`,
  );
  const output = succeeded(await it.nyl(["diff", ROOT, "--base", "HEAD", "-o", "json"], { env }));
  assert.deepEqual(changed(JSON.parse(output).clusters[0]), ["main"]);
});

Deno.test("check passes the random fields that Argo CD does not compare, and no others", needs("helm"), async () => {
  const hook = configMap("hook", "k: v{{ uuidv4 }}").replace(
    "\ndata",
    "\n  annotations: {helm.sh/hook: pre-install}\ndata",
  );
  const findings = async (...ignoreDifferences) => {
    const it = randomFleet({ ...TEMPLATES, "templates/hook.yaml": hook }, {
      releaseCustomization: { allowedPaths: ["spec.ignoreDifferences"] },
    });
    it.write({ "apps/a.yaml": releaseWith({}, { argocd: { applicationOverride: { spec: { ignoreDifferences } } } }) });
    const unstable = (await it.check()).findings.filter(({ rule }) => rule === "unstable");
    return unstable.map(({ severity, message }) => `${severity} ${message.split(" ")[1]}`).sort();
  };
  const password = { kind: "Secret", name: "password", namespace: "apps", jsonPointers: ["/data/a~1b"] };
  const url = (expression) => ({ group: "*", kind: "Config*", jqPathExpressions: [expression] });
  assert.deepEqual(await findings(password, url('.data["url"]')), []);
  assert.deepEqual(await findings({ ...password, name: "other" }, url(".data.uri")), ["error password", "error url"]);
  assert.deepEqual(await findings(password, url(".data | to_entries")), ["warning url"]);
});

Deno.test("two clusters of one export do not share a random password", needs("helm"), async () => {
  const it = randomFleet(TEMPLATES).write({
    [ROOT]: ["a", "b"].map((name) => application(name, pluginSource("apps/a.yaml"))),
    "eu.env": "",
    "us.env": "",
  });
  succeeded(await it.run("export", "--out", "out", "--env-file", "eu.env", "--env-file", "us.env"));
  const [eu, us] = ["eu", "us"].map((name) =>
    readExport(`${it.dir}/out/${name}`).a.find(({ kind }) => kind === "Secret")
  );
  assert.notDeepEqual(eu.data, us.data);
});
