import assert from "node:assert/strict";
import { keyedList, keyOf } from "../../lib/manifest/keyed_lists.ts";
import { amountOf, isQuantityField, sameQuantity } from "../../lib/manifest/quantity.ts";

Deno.test("quantities are compared by value", () => {
  const same = [["1000m", 1], ["1Gi", "1024Mi"], ["0.5Gi", 536870912], ["1e3", "1k"], [0.1, "100m"], ["0.1n", "1n"]];
  assert.deepEqual(same.filter(([a, b]) => !sameQuantity(a, b)), []);
  const different = [["1G", "1Gi"], ["1m", "1M"], ["-1", "1"], ["ten", "ten"], ["", 0], [null, null]];
  assert.deepEqual(different.filter(([a, b]) => sameQuantity(a, b)), []);
  assert.equal(amountOf("1e999999999"), undefined);
});

Deno.test("a quantity is known by its place", () => {
  assert.ok(isQuantityField(["spec", "containers", 0, "resources", "limits", "nvidia.com/gpu"]));
  assert.ok(!isQuantityField(["data", "resources.limits.cpu"]));
  assert.ok(!isQuantityField(["spec", "containers", 0, "env", 0, "value"]));
});

Deno.test("a list is keyed only if each item has a key of its own", () => {
  const ports = [{ port: 53 }, { port: 53, protocol: "UDP" }];
  assert.deepEqual(ports.map((port) => keyOf(port, keyedList("ports", ports).keys)), ["53/TCP", "53/UDP"]);
  assert.equal(keyedList("env", [{ name: "A" }, { name: "A" }]), undefined);
  assert.equal(keyedList("args", ["a"]), undefined);
});
