import assert from "node:assert/strict";
import { createLog } from "../../lib/base/log.ts";
import { host } from "../../lib/host/mod.ts";
import { load } from "../../lib/load/load.ts";
import { Context } from "../../lib/project/context.ts";
import { fileInvocation } from "../../lib/project/invocation.ts";
import { createSession } from "../../lib/project/session.ts";
import { configMap, folder } from "../support/repo.ts";

function dataOf(line) {
  const session = createSession({ log: createLog(false), noCache: true });
  const { dir } = folder({ "a.yaml": configMap("a", line) });
  return load(new Context(session, fileInvocation(session, `${dir}/a.yaml`))).resources[0].object.data;
}

Deno.test("the engine is loaded once, and only for a file that does more than look up values", () => {
  const { templateEngine } = host;
  let loads = 0;
  host.templateEngine = () => (loads++, templateEngine());
  try {
    assert.deepEqual([dataOf("a: '{{ .x }} ${#y}'"), loads], [{ a: "{{ .x }} ${#y}" }, 0]);
    assert.deepEqual([dataOf("a: {{ profile | slug | quote }}"), loads], [{ a: "default" }, 0]);
    assert.deepEqual([dataOf("a: {{ 1 }}"), dataOf("a: {{ 2 }}"), loads], [{ a: 1 }, { a: 2 }, 1]);
  } finally {
    host.templateEngine = templateEngine;
  }
});
