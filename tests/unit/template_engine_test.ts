import assert from "node:assert/strict";
import { LIMITS } from "../../lib/base/limits.ts";
import { createLog } from "../../lib/base/log.ts";
import { runEngine } from "../../lib/template/engine.ts";
import { skeletonOfLookups } from "../../lib/template/lookups.ts";
import { parseTemplate } from "../../lib/template/parse.ts";
import { PrintedValues } from "../../lib/template/printed.ts";
import { Context } from "../../lib/project/context.ts";
import { fileInvocation } from "../../lib/project/invocation.ts";
import { createSession } from "../../lib/project/session.ts";
import { folder } from "../support/repo.ts";
import { PROJECT } from "../support/templates.ts";

Deno.test("only a file that does more than look up values needs the engine", () => {
  const session = createSession({ log: createLog(false), noCache: true });
  const { dir } = folder({ "nyl.toml": PROJECT, "a.yaml": "" });
  const context = new Context(session, fileInvocation(session, `${dir}/a.yaml`));
  const needsEngine = (text) => !skeletonOfLookups(parseTemplate(text), { context }, new PrintedValues(text.length));
  assert.deepEqual(parseTemplate("a: '{{ .x }} ${#y} {{pod}}'").tags, []);
  assert.equal(needsEngine("a: {{ profile | slug | quote }}\nb: {{ values.db.host }} # {{ 1 + 1 }}"), false);
  assert.equal(needsEngine("a: {{ env.NYL_NOPE | default('x') | quote }}"), false);
  assert.equal(needsEngine("a: {{ values.port + 1 }}"), true);
});

/** The output of the engine, and the work that it took. */
function run(source, work = LIMITS.templateWork) {
  const budget = { work };
  return [runEngine([{ file: "a.yaml", source }], { n: 1000 }, budget, {}), work - budget.work];
}

const LOOP = "{% for a in range(n) %}{{ range(a) | sort | length }}{% endfor %}";

Deno.test("a template takes the same work every time, and exactly that much is enough", () => {
  const [output, work] = run(LOOP);
  assert.deepEqual(run(LOOP, work), [output, work]);
  assert.throws(() => run(LOOP, work - 1), /takes more than/);
});

Deno.test("after any trap the engine is as new, with all its memory", () => {
  const large = "{{ ('x' * 100000000) | length }}";
  const before = [run(LOOP), run(large)];
  const doubling = "{% set ns = namespace(s='x') %}{% for i in range(99) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}";
  const nesting =
    "{% set ns = namespace(l=[]) %}{% for i in range(99999) %}{% set ns.l = [ns.l] %}{% endfor %}{{ ns.l }}";
  for (const [source, work] of [[doubling], [nesting], [LOOP, 100_000]]) {
    assert.throws(() => run(source, work), /more than/);
    assert.deepEqual([run(LOOP), run(large)], before);
  }
});
