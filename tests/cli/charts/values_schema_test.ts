import assert from "node:assert/strict";
import { chart, chartFolder, helmChart } from "../../support/charts.ts";
import { failed, tempDir } from "../../support/nyl.ts";
import { withHelm } from "../../support/programs.ts";
import { repo } from "../../support/repo.ts";
import { packageChart } from "../../support/servers/chart_package.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { needs } from "../../support/tools.ts";

const integer = { type: "integer" };

for (const program of ["helm", "helm4"]) {
  Deno.test(`${program}: all of a schema that is inside the chart is enforced`, needs(program), async () => {
    await using server = await startFileServer({ "/no.json": "false" });
    const outside = tempDir();
    Deno.writeTextFileSync(`${outside}/no.json`, "false");
    const [url, file] = [{ $ref: `${server.url}/no.json` }, { $ref: `file://${outside}/no.json` }];
    const properties = {
      plain: integer,
      pointer: { $ref: "#/$defs/a%20b~1c" },
      inFile: { $ref: "schemas/all.json#/definitions/n" },
      byUrl: { $ref: `${server.url}/schemas/n.json` },
      byId: { $ref: `${server.url}/embedded.json` },
      not: { allOf: [integer], not: url },
      either: { oneOf: [{ $ref: "#/$defs/far" }, integer], allOf: [integer] },
      // These accept anything.
      url,
      file,
      climbing: { $ref: `../../../../../../..${outside}/no.json` },
      hidden: { $ref: "#/default" },
    };
    const files = {
      "values.schema.json": JSON.stringify({
        $schema: "https://json-schema.org/draft/2020-12/schema",
        $id: `${server.url}/values.json`,
        properties,
        default: url,
        $defs: {
          "a b/c": integer,
          "far": url,
          "embedded": { $id: "embedded.json", allOf: [{ $ref: "#/$defs/n" }], $defs: { n: integer } },
        },
      }),
      "schemas/all.json": JSON.stringify({ $schema: url.$ref, definitions: { n: { $ref: "n.json" }, m: url } }),
      "schemas/n.json": JSON.stringify(integer),
    };
    const { archive } = await packageChart(chartFolder("sub", files));
    const charts = (value) => {
      const values = Object.fromEntries(Object.keys(properties).map((key) => [key, value]));
      return [
        helmChart("folder", "./folder", { values }),
        helmChart("archive", "./outer/charts/sub-1.0.0.tgz", { values }),
        helmChart("outer", "./outer", { values: { sub: values } }),
      ];
    };
    const fleet = repo({
      ...chart("folder", files),
      ...chart("outer", { "charts/sub-1.0.0.tgz": archive }),
      "good.yaml": charts(1),
      "bad.yaml": charts("text"),
    });
    const env = { ...withHelm(program), ...server.env };
    assert.equal((await fleet.render("good.yaml", { env })).length, 4);
    const faults = failed(await fleet.nyl(["render", "bad.yaml"], { env })).split("helm cannot render").slice(1);
    assert.deepEqual(
      faults.map((text) => Object.keys(properties).filter((key) => text.includes(`'/${key}'`))),
      Array(3).fill(["plain", "pointer", "inFile", "byUrl", "byId", "not", "either"]),
    );
    assert.deepEqual(server.requests, []);
  });
}
