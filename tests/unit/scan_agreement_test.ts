import assert from "node:assert/strict";
import * as fc from "fast-check";
import { createLog } from "../../lib/base/log.ts";
import { scanFile } from "../../lib/controllers/application_generator/scan.ts";
import { load } from "../../lib/load/load.ts";
import { Context } from "../../lib/project/context.ts";
import { fileInvocation } from "../../lib/project/invocation.ts";
import { createSession } from "../../lib/project/session.ts";
import { manager } from "../../lib/render/controllers.ts";
import { samplesOf } from "../support/property.ts";
import { configMap, folder } from "../support/repo.ts";

const RELEASE = "apiVersion: nyl.niklasrosenstein.github.com/v1\nkind: NylRelease\nmetadata:\n  namespace: a\n";
const BLOCKS = [
  ...["true", "false", "n is defined"].map((it) => [`{% if ${it} %}\n`, "{% endif %}\n"]),
  ["{% if false %}\n{% else %}\n", "{% endif %}\n"],
  ...["[]", "['looped']"].map((it) => [`{% for n in ${it} %}\n`, "{% endfor %}\n"]),
  ["{% with n = 'with' %}\n", "{% endwith %}\n"],
  ["{% macro m() %}\n", "{% endmacro %}\n"],
  ["{% set s %}\n", "{% endset %}\n"],
  ["{#\n", "#}\n"],
];
const LINES = [
  "---\n",
  "# A note.\n",
  "{% set n = 'set' %}\n",
  "{{ m() if m is defined }}\n",
  "{{ s | default('') }}\n",
];

const line = fc.constantFrom(...LINES, `---\n${configMap("c")}---\n`);
const block = fc.constantFrom(...BLOCKS);
const within = ([[open, close], body]) => open + body + close;
const lines = (item) => fc.array(item, { maxLength: 3 }).map((items) => items.join(""));
const other = lines(fc.oneof(line, fc.tuple(block, lines(line)).map(within)));
const among = (middle) => fc.tuple(other, middle, other).map((parts) => parts.join(""));
const inBlock = (body) => fc.oneof(body, among(fc.tuple(block, body).map(within)));
const named = fc.constantFrom("fixed", "{{ n | default('unset') }}").map((name) => `${RELEASE}  name: ${name}\n`);

Deno.test("wherever blocks stand around a NylRelease, the scan finds the one that loading does", async () => {
  const session = createSession({ log: createLog(false), noCache: true });
  const invocation = fileInvocation(session, `${folder({ "a.yaml": "" }).dir}/a.yaml`);
  const found = new Set();
  for (const text of await samplesOf(inBlock(inBlock(among(named))), 3000)) {
    const context = () => new Context(session, { ...invocation, text });
    let loaded;
    try {
      loaded = load(context());
    } catch {
      continue;
    }
    assert.equal(scanFile(invocation.file, text, context, manager)?.name, loaded.release?.name, text);
    found.add(loaded.release?.name);
  }
  assert.deepEqual(found, new Set([undefined, "fixed", "unset", "set", "with", "looped"]));
});
