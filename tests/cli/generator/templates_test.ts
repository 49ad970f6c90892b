// A generator's name, project, labels and annotations are Go templates.

import assert from "node:assert/strict";
import { generate, tryGenerate } from "../../support/generate.ts";
import { failed } from "../../support/nyl.ts";
import { generator, release, yaml } from "../../support/repo.ts";

const FILES = {
  "teams/Shop/eu/cart.yaml": release("cart", { namespace: "shop-prod" }),
  "teams/data/etl.yaml": release("etl", { namespace: "data" }),
};
const withFields = (fields) => generator({ path: "teams/**" }, fields);

Deno.test("each field has the whole template language, and the release's path", async () => {
  const team = "{{ index .path.segments 1 | lower }}";
  const applications = await generate(
    FILES,
    withFields({
      applicationNameTemplate: `${team}-{{ .release.name }}{{ if hasSuffix "-prod" .release.namespace }}-live{{ end }}`,
      project: team,
      labels: { fixed: "yes", file: "{{ .path.stem }}", generator: "{{ .generator.name | upper }}" },
      annotations: { folder: 'in {{- " " -}} {{ join "/" .path.segments }}' },
    }),
  );
  assert.deepEqual(
    applications.map(({ metadata, spec }) => [metadata.name, spec.project, metadata.labels, metadata.annotations]),
    [
      ["shop-cart-live", "shop", { fixed: "yes", file: "cart", generator: "FLEET" }, { folder: "in teams/Shop/eu" }],
      ["data-etl", "data", { fixed: "yes", file: "etl", generator: "FLEET" }, { folder: "in teams/data" }],
    ],
  );
});

Deno.test("they mix with nyl's own tags in the generator's file", async () => {
  const name = '{{ cluster }}-{{ if eq .release.name "etl" }}batch{{ else }}{{ .release.name | trunc 3 }}{{ end }}';
  const root = `{% set cluster = "eu" %}\n${yaml(withFields({ applicationNameTemplate: name }))}`;
  assert.deepEqual((await generate(FILES, root)).map(({ metadata }) => metadata.name), ["eu-car", "eu-batch"]);
});

Deno.test("an annotation with another program's template stays as it is", async () => {
  const annotations = { branch: "main:update{{range .Images}}-{{.Name}}{{end}}", link: "{{ .app.spec.source.path }}" };
  for (const { metadata } of await generate(FILES, withFields({ annotations }))) {
    assert.deepEqual(metadata.annotations, annotations);
  }
});

Deno.test("backquotes keep braces that name one of the variables", async () => {
  const [{ metadata }] = await generate(FILES, withFields({ annotations: { a: "{{ `{{ .path.x }}` }}" } }));
  assert.equal(metadata.annotations.a, "{{ .path.x }}");
});

Deno.test("a release cannot choose its project by what it writes", async () => {
  const applicationOverride = { spec: { project: "platform" } };
  const files = {
    "teams/data/etl.yaml": release("platform", { namespace: "platform", argocd: { applicationOverride } }),
  };
  const fields = { project: "{{ .path.dirname }}", releaseCustomization: { allowedPaths: ["**"] } };
  assert.equal((await generate(files, withFields(fields)))[0].spec.project, "data");
});

Deno.test("a template that fails, or gives what is not valid, fails the render", async () => {
  const cases = [
    [{ project: '{{ if eq .release.name "cart" }}shop{{ end }}' }, 'teams/data/etl.yaml:1: project gives ""'],
    [{ project: "{{ .path.dirnam }}" }, /^root.yaml:\d+: project cannot use ".path.dirnam"\n.*".path.dirname"/],
    [{ project: "{{ .path.team | lower }}" }, /project: .*there is no key "team"/],
    [{ project: "{{ index .path.segments 2 }}" }, /^teams\/data\/etl.yaml:1: project: /],
    [{ labels: { dir: '{{ join "/" .path.segments }}' } }, 'labels.dir gives "teams/data", which is not a valid label'],
    [{ labels: { dir: "a b" } }, '"a b" is not a valid label'],
    [{ applicationNameTemplate: "{{ if .release.name }}" }, /^root.yaml:\d+: /],
    [{ applicationNameTemplate: "{{ .release.name }}{{ randAlpha 5 }}" }, /^root.yaml:\d+: .*randAlpha/],
    [{ annotations: { a: "{{ range 99999999 }}{{ $.release.name }}{{ end }}" } }, "more than the limit of 10000 steps"],
  ];
  for (const [fields, expected] of cases) failed(await tryGenerate(FILES, withFields(fields)), expected);
});
