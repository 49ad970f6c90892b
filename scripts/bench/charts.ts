import assert from "node:assert/strict";
// @ts-types="@types/js-yaml"
import { dump } from "js-yaml";
import { cpSync } from "node:fs";
import { type Case, exportedTo, nameOf, objectsIn } from "./case.ts";
import { checkout, type Files, generator, git, releaseHead, ROOT, write } from "./fixtures.ts";
import { APPLICATIONS, asApplications, helmOnPath, type Install, productionOf, ROOT_CHART } from "./govuk.ts";
import { runOnce } from "./measure.ts";

/** NYL_BENCH_CHARTS names a checkout of alphagov/govuk-helm-charts, whose production is rendered three ways. */
export async function* charts(dir: string, nyl: string): AsyncIterable<Case> {
  const given = Deno.env.get("NYL_BENCH_CHARTS");
  if (!given) return console.error("Set NYL_BENCH_CHARTS to time real charts too.");
  const installs = await productionOf(given);
  const [cwd, out, cache, bin] = ["fleet", "out", "cache", "bin"].map((name) => `${dir}/${name}`);
  cpSync(`${given}/charts`, `${cwd}/charts`, { recursive: true, verbatimSymlinks: true });
  checkout(cwd, {
    ...Object.fromEntries(installs.map(({ name, values }) => [`values/${name}.yaml`, values])),
    ...asReleases(installs),
    ...asApplications(installs),
    ...asHelmfile(installs),
  });

  const env = { PATH: helmOnPath(bin, "helm4"), NYL_CACHE_DIR: cache };
  const helmfile = ["helmfile", "template", "--skip-deps", "--include-crds", "--skip-tests", "--concurrency=2"];
  const namesIn = (text: string): string[] => [...new Set(objectsIn(text).map(nameOf))];
  // One chart gives Applications of published charts, which nyl would follow and fetch but for --offline.
  const row = (work: string, root: string, target: number, removed: string[]): Case => ({
    work,
    nyl: { argv: [nyl, "export", root, "--out", out, "--offline"], cwd, env, prepare: ["rm", "-rf", ...removed] },
    peer: { name: "helmfile", argv: helmfile, cwd, env, target },
    check: (_, theirs) => assert.deepEqual(namesIn(exportedTo(out).join("\n---\n")), namesIn(theirs)),
  });
  yield row(`\`export\` of ${installs.length} real charts, empty cache`, ROOT, 2, [out, cache]);
  for (const [work, root] of [["The same", ROOT], ["The same as ordinary Applications", APPLICATIONS]]) {
    const warm = row(`${work}, warm cache`, root, 30, [out]);
    // A chart that could print something random is cached once two runs agree.
    for (let run = 0; run < 2; run++) await runOnce(warm.nyl);
    yield warm;
  }
  yield* oneImageTag(`${dir}/preview`, given, nyl, installs, { ...env, VALUES: `${cwd}/values` });
}

/** A preview of the repository as it stands, beside helm rendering the root and then every chart, for both sides. */
async function* oneImageTag(
  dir: string,
  given: string,
  nyl: string,
  installs: Install[],
  env: Record<string, string>,
): AsyncIterable<Case> {
  cpSync(`${given}/charts`, `${dir}/charts`, { recursive: true, verbatimSymlinks: true });
  const tag = `${ROOT_CHART}/image-tags/production/whitehall`;
  const cwd = checkout(dir, { [tag]: "image_tag: v1\n" }, true);
  git(cwd, "remote", "add", "argocd", "https://github.com/alphagov/govuk-helm-charts");
  write(cwd, { [tag]: "image_tag: v2\n" });

  const values = `${ROOT_CHART}/values-production.yaml`;
  const calls = [
    [`app-config ${ROOT_CHART} --values=${values}`],
    installs.map(({ name, namespace, chart }) =>
      `${name} ${chart} -n ${namespace} --values=${env.VALUES}/${name}.yaml`
    ),
  ];
  const script = calls.map((step) =>
    `printf '%s\\n' '${[...step, ...step].join("' '")}' | xargs -P2 -L1 helm template`
  );
  const peer = { name: "helm, for both sides", argv: ["sh", "-ec", script.join("\n")], cwd, env };
  const run = { argv: [nyl, "diff", ROOT_CHART, "--values", values, "--base", "HEAD", "--offline"], cwd, env };
  const check = (ours: string): void => assert.match(ours, /^== whitehall-admin \(changed\)$/m);
  yield {
    work: "`diff --base` of one image tag in that fleet, empty cache",
    nyl: { ...run, prepare: ["rm", "-rf", env.NYL_CACHE_DIR] },
    peer: { ...peer, target: 5 },
    check,
  };
  await runOnce(run);
  yield { work: "The same, warm cache", nyl: run, peer, check };
}

function asReleases(installs: Install[]): Files {
  const files = installs.map(({ name, namespace, chart }) => [
    `apps/${name}/release.yaml`,
    `${releaseHead(name, namespace)}apiVersion: nyl.niklasrosenstein.github.com/v1
kind: HelmChart
metadata: {name: ${name}}
spec: {chart: {name: /${chart}}, valueFiles: [/values/${name}.yaml]}
`,
  ]);
  return { [ROOT]: generator(), ...Object.fromEntries(files) };
}

function asHelmfile(installs: Install[]): Files {
  const releases = installs.map(({ name, namespace, chart }) => (
    { name, namespace, chart: `./${chart}`, values: [`values/${name}.yaml`] }
  ));
  return { "helmfile.yaml": dump({ releases }) };
}
