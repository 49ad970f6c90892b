// Requests and limits of containers.

import { LABEL_KEY } from "../../manifest/names.ts";
import { amountOf, ONE_UNIT } from "../../manifest/quantity.ts";
import type { Field } from "./field.ts";
import { amountAtLeast, eachValue, keys, type Rules, unique } from "./rule.ts";

const MILLI = ONE_UNIT / 1000n;

const RESOURCE_NAME = /^(?:cpu|memory|ephemeral-storage|hugepages-.*|.*\/.*)$/;

export const RESOURCE_NAMES: Rules = keys({
  what: "resource",
  pattern: { test: (name) => RESOURCE_NAME.test(name) && LABEL_KEY.pattern.test(name) },
  hint: "A resource is cpu, memory, ephemeral-storage, hugepages-SIZE, or has a domain, as nvidia.com/gpu does.",
});

export const AMOUNTS: Rules = [RESOURCE_NAMES, eachValue(amountAtLeast("zero")), wholeDevices];

export const RESOURCES: Rules = [
  { limits: AMOUNTS, requests: AMOUNTS, claims: unique("name") },
  requestsWithinLimits,
  hugePagesWithCpuOrMemory,
];

/** In thousandths, to which the server rounds up. */
function roundedAmount({ value }: Field): bigint {
  return ((amountOf(value) ?? 0n) + MILLI - 1n) / MILLI;
}

/** A resource such as a GPU, which a plugin provides. */
function isExtended(name: string): boolean {
  return name.includes("/") && !name.includes("kubernetes.io/");
}

function wholeDevices(amounts: Field): void {
  for (const [name, amount] of amounts.entries) {
    if (isExtended(name) && roundedAmount(amount) % 1000n !== 0n) amount.refuse("must be a whole number");
  }
}

function requestsWithinLimits(resources: Field): void {
  const limits = new Map(resources.at("limits").entries);
  for (const [name, request] of resources.at("requests").entries) {
    const limit = limits.get(name);
    const cannotBeShared = isExtended(name) || name.startsWith("hugepages-");
    if (limit === undefined) {
      if (cannotBeShared && !resources.at("limits").has(name)) {
        resources.at("limits", name).refuseAsMissing("with a request for that resource");
      }
    } else if (roundedAmount(request) > roundedAmount(limit)) {
      request.conflictWith(limit, `is more than its limit of ${limit.value}`);
    } else if (cannotBeShared && roundedAmount(request) !== roundedAmount(limit)) {
      request.conflictWith(limit, `must equal its limit of ${limit.value}`);
    }
  }
}

function hugePagesWithCpuOrMemory(resources: Field): void {
  const names = [...resources.at("limits").entries, ...resources.at("requests").entries].map(([name]) => name);
  if (names.some((it) => it.startsWith("hugepages-")) && !names.includes("cpu") && !names.includes("memory")) {
    resources.refuse("has huge pages, and so needs cpu or memory too", { rule: "conflicting-fields" });
  }
}
