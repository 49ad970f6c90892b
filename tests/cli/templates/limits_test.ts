import assert from "node:assert/strict";
import { LIMITS } from "../../../lib/base/limits.ts";
import { tryGenerate } from "../../support/generate.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, folder, generator, link, release } from "../../support/repo.ts";
import { withinLimits } from "../../support/tools.ts";

// Not a measure of speed: each input here takes many minutes or gigabytes if some step is worse than linear.
const wrapper = withinLimits(60, 2 * 1024 ** 3);
const render = (text) => folder({ "f.yaml": text }).nyl(["render", "f.yaml"], { wrapper });
const generate = (files, root) => tryGenerate(files, root, { wrapper });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Ten to the power of `levels` values, in a few lines. */
const aliases = (levels) =>
  configMap("a", "l0: &l0 x", ...times(levels, (n) => `l${n + 1}: &l${n + 1} [${Array(10).fill(`*l${n}`)}]`));

Deno.test("a file past the size limit is refused, on standard input too", async () => {
  const files = folder({ "f.yaml": "" });
  Deno.truncateSync(`${files.dir}/f.yaml`, 100 * LIMITS.fileBytes);
  failed(await files.nyl(["render", "f.yaml"], { wrapper }), "f.yaml: is larger than the limit of 64 MiB");
  const endless = ["sh", "-c", 'yes | "$@"', "sh", ...wrapper];
  failed(await files.nyl(["render", "-"], { wrapper: endless }), "<stdin>: is larger than the limit");
});

Deno.test("nesting and aliases are refused past their limits, and work below them", async () => {
  const nested = (depth) => configMap(`n${depth}`, `a: ${"[".repeat(depth)}${"]".repeat(depth)}`);
  succeeded(await render([nested(150), aliases(5)]));
  failed(await render([nested(100_000), "&a [*a]"]), /f.yaml:6: .*200/, "f.yaml:8: it nests more than 200 levels");
  failed(await render(aliases(30)), "its aliases expand to too much");
  failed(await render(times(1000, () => aliases(5))), "its aliases expand to too much");
});

Deno.test("patterns are refused past their limits, and never backtrack", async () => {
  const files = { [`${"a/".repeat(80)}${"a".repeat(250)}`]: "", "links/60/x": "" };
  for (let n = 0; n < 60; n++) for (const name of "ab") files[`links/${n}/${name}`] = link(`../${n + 1}`);
  const selectors = ["{a,b}".repeat(40), "{1..999999999}", "{,".repeat(5000), "links/0/**"];
  failed(
    await generate(files, [
      ...[...selectors, `a/${"**/a/".repeat(30)}${"*a".repeat(30)}b`].map((path) => generator({ path })),
      generator({ path: "a" }, { applicationNameTemplate: `{{ .a${" ".repeat(100_000)}b }}` }),
    ]),
    /(more than 1000 alternatives[^]*){2}/,
    "longer than 4096 characters",
    "more than 10000 symbolic links",
    '*ab" matches no path',
  );
});

Deno.test("an override is refused past its limit", async () => {
  const labels = Object.fromEntries(times(LIMITS.overrideFields + 1, (n) => [`k${n}`, "v"]));
  const files = { "apps/a.yaml": release("a", { argocd: { applicationOverride: { metadata: { labels } } } }) };
  failed(await generate(files), "apps/a.yaml: applicationOverride has more than 1000 fields");
});

Deno.test("huge lines pass through", async () => {
  const line = (unit) => unit.repeat(1_000_000);
  const text = configMap("a", `a: '${line(" ")}'`, `b: ${line("1")}x`, `c: '${line('\\"')}'`, `# ${line("- ")}`);
  assert.equal(succeeded(await render(text)), text);
  failed(await render(`{"a": "${line('\\"')}`), "invalid YAML");
});

Deno.test("the search for a lost release never backtracks", async () => {
  const files = {
    "apps/a.yaml": `kind${" ".repeat(1_000_000)}[nyl`,
    "apps/b.yaml": `nyl: [\n${"apiVersion".repeat(200_000)}`,
    "apps/web.yaml": release("web"),
  };
  assert.match(succeeded(await generate(files)), /name: web/);
});

Deno.test("a hundred thousand faults each get their line, in as many documents or in one", async () => {
  failed(await render("a: 1\n---\n".repeat(100_000)), "f.yaml:199999: the resource has no apiVersion");
  const fields = times(100_000, (n) => `  k${n}: v\n`).join("");
  const text = `apiVersion: ${release("a").apiVersion}\nkind: NylRelease\nmetadata:\n${fields}`;
  failed(await render(text), "f.yaml:100003: metadata.k99999 is an unknown field");
});
