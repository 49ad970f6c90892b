// Renovate itself, with deploy/renovate.json. The task runs this in a network that has only loopback.
import assert from "node:assert/strict";
import { projectRoot, tempDir } from "../support/nyl.ts";
import { folder, repo } from "../support/repo.ts";
import { startChartRepository } from "../support/servers/chart_repository.ts";
import { startFileServer } from "../support/servers/file_server.ts";
import { startOciRegistry } from "../support/servers/oci_registry.ts";
import { runTool } from "../support/tools.ts";

const RENOVATE = `${projectRoot}/.tools/renovate/node_modules/renovate/dist`;
const presetText = Deno.readTextFileSync(`${projectRoot}/deploy/renovate.json`);

const helmChart = (spec) =>
  `apiVersion: nyl.niklasrosenstein.github.com/v1\nkind: HelmChart\nmetadata:\n  name: release-name\nspec:\n${spec}\n`;
const chart = (...fields) => helmChart(`  chart:\n${fields.map((it) => `    ${it}`).join("\n")}`);
const component = (kind) =>
  `apiVersion: components.nyl.niklasrosenstein.github.com/v1\nkind: ${kind}\nmetadata: {name: a}\n`;

/** The dependencies that Renovate finds, each with its file. `dryRun` is "extract" or "lookup". */
async function renovate(files, dryRun, env) {
  await using presets = await startFileServer({ "/renovate.json": presetText }, { tls: false });
  const checkout = repo();
  checkout.commit({ ...files, "renovate.json": JSON.stringify({ extends: [`${presets.url}/renovate.json`] }) });
  const log = await runTool("node", [`${RENOVATE}/renovate.js`, "--platform=local", `--dry-run=${dryRun}`], {
    cwd: checkout.dir,
    env: { ...env, LOG_FORMAT: "json", LOG_LEVEL: "debug", RENOVATE_BASE_DIR: tempDir() },
  });
  const entries = log.split("\n").filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
  const { regex } = entries.map((it) => it.packageFiles ?? it.config).findLast((it) => it?.regex);
  return regex.flatMap(({ deps, packageFile }) => deps.map((dep) => ({ ...dep, packageFile })));
}

Deno.test("the preset is valid", async () => {
  const { dir } = folder({ "renovate.json": presetText });
  assert.match(
    await runTool("node", [`${RENOVATE}/config-validator.js`, "--strict"], { cwd: dir }),
    /validated success/,
  );
});

// Renovate uses RE2 where that is installed, which it is not here. Go's regular expressions have RE2's syntax.
Deno.test("every pattern is one that RE2 accepts", async () => {
  const patterns = JSON.parse(presetText).customManagers.flatMap((it) => [...it.fileMatch, ...it.matchStrings]);
  const { dir } = folder({
    "Chart.yaml": { apiVersion: "v2", name: "patterns", version: "1.0.0" },
    "values.yaml": { patterns },
    "templates/all.yaml": 'tried: {{ range .Values.patterns }}{{ mustRegexMatch . "" }} {{ end }}',
  });
  assert.equal((await runTool("helm", ["template", dir])).match(/false/g).length, patterns.length);
});

Deno.test("charts are found however they are written, and nothing else is", async () => {
  const [url, name, version] = ["repository: https://charts.example.com", "name: queue", "version: 3.1.0"];
  const [queue, oci] = [
    "helm https://charts.example.com/ queue 3.1.0",
    "docker registry.example.com/charts/queue 3.1.0",
  ];
  const cases = {
    "plain.yaml": [chart(url, name, version), queue],
    "order.yml": [chart(version, name, url), queue],
    "quoted.yaml": [chart('name: "queue"', "repository: 'https://charts.example.com'", 'version: "3.1.0"'), queue],
    "comments.yaml": [chart(`${url} # ours`, "# version: 1.0.0", "", `${name}  `, `${version} # pinned`), queue],
    "windows.yaml": [`\ufeff${chart(url, name, version).replaceAll("\n", "\r\n")}`, queue],
    "no-line-end.yaml": [chart(url, name, version).trimEnd(), queue],
    "flow.yaml": [helmChart(`  chart: { ${name}, ${url}, ${version} }`), queue],
    "range.yaml": [chart(url, name, 'version: "^3.1"'), queue.replace("3.1.0", "^3.1")],
    "template.yaml": [
      `{% if x %}\n${chart(url, name, version)}  values:\n    version: 9.9.9\n    a: {{ b }}\n{% endif %}\n`,
      queue,
    ],
    "two.yaml": [
      `${chart(url, name, version)}---\n${chart(url, "name: store", version)}`,
      queue,
      queue.replace("queue", "store"),
    ],
    "oci.yaml": [chart("repository: oci://registry.example.com/charts/queue", version), oci],
    "component.yaml": [component("https://charts.example.com#queue@3.1.0"), queue],
    "oci-component.yaml": [component('"oci://registry.example.com/charts/queue@3.1.0"'), oci],
    "nyl.toml": ['[project.aliases]\n"a.example.com/v1/Queue" = "https://charts.example.com#queue@3.1.0"\n', queue],
    "local.yaml": [`${chart("name: ./chart", version)}---\n${chart(url, name)}`],
    "variable.yaml": [chart(url, name, "version: {{ values.queue }}")],
    "half-variable.yaml": [chart(url, name, "version: 3.{{ values.minor }}")],
    "variable-host.yaml": [chart("repository: https://charts.{{ values.domain }}", name, version)],
    "variable-name.yaml": [chart(url, "name: queue-{{ profile }}", version)],
    "git.yaml": [chart("repository: git+https://git.example.com/charts", name, version)],
    "digest.yaml": [component(`oci://registry.example.com/charts/queue@sha256:${"1".repeat(64)}`)],
    "commented.yaml": [component("Queue").replace("kind:", "# kind: https://charts.example.com#queue@3.1.0\nkind:")],
    "foreign.yaml": [
      `${helmChart("  values: {}")}---\n${chart(url, name, version).replace(/nyl\.\S+/, "other.example.com/v1")}`,
    ],
  };
  const files = Object.fromEntries(Object.entries(cases).map(([file, [text]]) => [file, text]));
  const found = await renovate(files, "extract");
  for (const [file, [, ...expected]] of Object.entries(cases)) {
    const described = found.filter(({ packageFile }) => packageFile === file)
      .map((it) => [it.datasource, ...it.registryUrls ?? [], it.depName, it.currentValue].join(" "));
    assert.deepEqual(described, expected, file);
  }
});

Deno.test("a newer version is offered, and the update changes that chart's version alone", async () => {
  const { dir } = folder({ "Chart.yaml": { apiVersion: "v2", name: "queue", version: "1.0.0" } });
  await using repository = await startChartRepository([dir]);
  await using registry = await startOciRegistry([dir]);
  for (const server of [repository, registry]) await server.publish(dir, "1.1.0");
  const oci = `${registry.url.replace("https", "oci")}/charts/queue`;
  const text = (versions) =>
    [
      chart("name: ./local", "version: 1.0.0"),
      chart(`repository: ${repository.url}`, "name: queue", `version: ${versions[0]}`),
      chart(`version: "${versions[1]}"`, `repository: ${oci}`),
      component(`${repository.url}#queue@${versions[2]}`),
      component(`${oci}@${versions[3]}`),
    ].join("---\n");
  const before = text(Array(4).fill("1.0.0"));
  const found = await renovate({ "release.yaml": before }, "lookup", repository.env);
  assert.deepEqual(found.map(({ updates }) => updates.map((it) => it.newValue)), Array(4).fill(["1.1.0"]));

  // A local run makes no branches, so the functions that would edit them are called by themselves.
  const edit = `const [manager, text] = [JSON.parse(process.argv[1]), process.argv[2]];
    require("${RENOVATE}/config/global").GlobalConfig.set({ localDir: "${tempDir()}" });
    const { deps } = require("${RENOVATE}/modules/manager/custom/regex").extractPackageFile(text, "a.yaml", manager);
    const upgrade = { ...manager, ...deps[0], manager: "regex", packageFile: "a.yaml", depIndex: 0, newValue: "1.1.0" };
    require("${RENOVATE}/workers/repository/update/branch/auto-replace").doAutoReplace(upgrade, text, false)
      .then((edited) => process.stdout.write(edited));`;
  for (const [index, manager] of JSON.parse(presetText).customManagers.entries()) {
    const args = ["--eval", edit, JSON.stringify(manager), before];
    const after = await runTool("node", args, { env: { LOG_LEVEL: "fatal" } });
    assert.equal(after, text(Array(4).fill("1.0.0").with(index, "1.1.0")));
  }
});
