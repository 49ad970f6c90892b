import assert from "node:assert/strict";
import { chart, chartFolder, helmChart } from "../../support/charts.ts";
import { startOrigin, state } from "../../support/origin.ts";
import { repo } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { needs } from "../../support/tools.ts";

Deno.test("a range of Git tags means the tag that Argo CD would deploy", async () => {
  await using origin = await startOrigin();
  for (const tag of ["v1.0.5", "v1.1.0-rc.1", "v1.3", "v2.0.0-rc.1"]) {
    origin.source.commit(state(tag));
    origin.source.git("tag", tag);
  }
  const tags = {
    ">=0.0.0-0": "v2.0.0-rc.1",
    "*-0": "v2.0.0-rc.1",
    "1.*": "v1.3",
    "!=1.3.0": "v1.0.5",
    ">=1.0.0-0 <1.2": "v1.1.0-rc.1",
  };
  assert.deepEqual(await origin.found(Object.keys(tags)), Object.values(tags));
});

Deno.test("a lock file's version is read by Helm's rules", needs("helm"), async () => {
  const queue = chartFolder("queue");
  await using server = await startChartRepository([queue]);
  for (const version of ["1.2", "1.3.0"]) await server.publish(queue, version);
  const dependencies = (version) => [{ name: "queue", repository: server.url, version }];
  const fleet = repo({
    ...chart("web", { "Chart.lock": { dependencies: dependencies("1.2") } }, { dependencies: dependencies("^1") }),
    "r.yaml": helmChart("a", "./web"),
  });
  assert.equal((await fleet.render("r.yaml", { env: server.env }))[0].data.version, 1.2);
});
