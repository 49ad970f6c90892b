import assert from "node:assert/strict";
import { RULE_TABLE } from "../../lib/check/table.ts";
import { RULES } from "../../lib/project/rules.ts";
import { projectRoot } from "../support/nyl.ts";

const [ofCheck, ofPlanAlone] = Deno.readTextFileSync(`${projectRoot}/docs/rules.md`).split("## Only in a plan")
  .map((text) => Array.from(text.matchAll(/^\| `([\w-]+)` \| (\w+) \| .+ \| .+ \|$/gm), ([, ...row]) => row.join(" ")));

Deno.test("the page of rules has every rule once, with an example and a way out", () => {
  assert.deepEqual([...ofCheck, ...ofPlanAlone].map((row) => row.split(" ")[0]).sort(), RULES.toSorted());
});

Deno.test("the page of rules gives each rule of check the severity that the table does", () => {
  // This one is made from the findings of several profiles, and so by no rule of the table.
  const inTable = new Set(["profile-not-covered warning", ...RULE_TABLE.map((it) => `${it.name} ${it.severity}`)]);
  assert.deepEqual(ofCheck.toSorted(), [...inTable].sort());
});
