import assert from "node:assert/strict";
import { load } from "js-yaml";
import { satisfies } from "../../lib/base/version_range.ts";
import { chartFolder } from "../support/charts.ts";
import { needs, runTool } from "../support/tools.ts";

const VERSIONS = [
  ...["0.0.0", "0.0.1", "0.0.2", "0.1.0", "0.1.5", "0.2.0", "1.0.0", "1.0.5", "1.2.0", "1.2.3", "1.2.4", "2.0.0"],
  ...["v1.3", "1", "01.2.3", "1.2.3+build", "0.0.0-0", "0.0.1-a", "v1.1.0-rc.1", "1.2.0-rc.1", "2.0.0-0"],
  ...["rc.1", "rc.2", "rc.10", "rc", "rc.1.1", "1", "beta"].map((it) => `1.2.3-${it}`),
];
const BOUNDS = ["*", "0", "1", "0.0", "0.1", "1.2", "1.x", "1.2.X", "1.*.3", "0.0.0", "0.0.1", "0.1.2", "v1.2.3"];
const RANGES = [
  ...["", "=", "!=", ">", ">=", "=>", "<", "<=", "=<", "~", "~>", "^", ">= "].flatMap((operator) =>
    BOUNDS.flatMap((bound) => ["", "-0", "-rc.2"].map((suffix) => operator + bound + suffix))
  ),
  ...[
    "1.0 - 1.2",
    "1 - 1.2.3-rc.2",
    ">1, <2",
    ">=1.0.0-0 <2",
    "^0.1 || >=2.0.0-0",
    " >=1 ,  != 1.2.3 ",
    "!=1.2.3 >=0-0",
  ],
];

Deno.test("ranges admit the versions that helm's semverCompare does", needs("helm"), async () => {
  const dir = chartFolder("oracle", {
    "values.yaml": JSON.stringify({ versions: VERSIONS, ranges: RANGES }),
    "templates/main.yaml": "admitted:\n{{- range $range := .Values.ranges }}\n- [" +
      "{{ range $.Values.versions }}{{ if semverCompare $range . }}{{ quote . }},{{ end }}{{ end }}]{{ end }}\n",
  });
  const { admitted } = load(await runTool("helm", ["template", dir]));
  RANGES.forEach((range, index) =>
    assert.deepEqual(VERSIONS.filter((version) => satisfies(version, range)), admitted[index], range)
  );
});

Deno.test("what is no version or no range satisfies nothing", () => {
  for (const range of ["", "main", "release/1.x", ">", "1.2.3.4", ">=1,,<2"]) {
    assert.ok(!satisfies("1.2.3", range), range);
  }
  for (const version of ["latest", "1.2.3-01", "V1.2.3"]) assert.ok(!satisfies(version, "*-0"), version);
});
