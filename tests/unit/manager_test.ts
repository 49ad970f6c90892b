import assert from "node:assert/strict";
import { createManager, reconcilerFor } from "../../lib/manager/manager.ts";

const controller = (name, kind = "Sample") => ({
  name,
  setup: (manager) => manager.register({ handles: (object) => object.kind === kind, dependencies: [] }),
});

Deno.test("a controller's name has only lower-case letters and dashes", () => {
  for (const name of ["", "Chart", "chart2", "helm_chart", "helm chart"]) {
    assert.throws(() => createManager([controller(name)]), /use lower-case letters/);
  }
});

Deno.test("no two controllers have one name", () => {
  assert.throws(() => createManager([controller("a"), controller("a")]), /"a": the name is taken/);
});

Deno.test("a resource goes to the controller that registered its kind", () => {
  const manager = createManager([controller("first", "A"), controller("second-one", "B")]);
  assert.deepEqual(["B", "C"].map((kind) => reconcilerFor(manager, { kind })?.controller), ["second-one", undefined]);
});
