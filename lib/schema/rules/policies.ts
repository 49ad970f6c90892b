// The kinds that limit or rank pods.

import { LABEL_KEY } from "../../manifest/names.ts";
import { amountOf, ONE_UNIT } from "../../manifest/quantity.ts";
import { countOrPercent, LABEL_SELECTOR, LABELS, SHORT_NAME, VALUES_OF_OPERATOR } from "./common.ts";
import type { Field } from "./field.ts";
import { AMOUNTS, RESOURCE_NAMES } from "./resources.ts";
import {
  amountAtLeast,
  between,
  check,
  dependingOn,
  each,
  eachValue,
  forbids,
  keys,
  oneOf,
  type Rules,
  type RulesByKind,
  unique,
} from "./rule.ts";
import { TOLERATION } from "./scheduling.ts";

const COUNTED =
  "pods services replicationcontrollers resourcequotas secrets configmaps persistentvolumeclaims services.nodeports services.loadbalancers"
    .split(" ");
const MEASURED =
  /^(?:(?:requests\.|limits\.)?(?:cpu|memory|ephemeral-storage)|(?:requests\.)?(?:storage|hugepages-.*)|.*\/.*)$/;

const QUOTAS: Rules = [
  keys({
    what: "resource",
    pattern: { test: (name) => LABEL_KEY.pattern.test(name) && (MEASURED.test(name) || COUNTED.includes(name)) },
    hint: "Write one such as requests.cpu, limits.memory, pods or count/jobs.batch.",
  }),
  eachValue(amountAtLeast("zero")),
  wholeCounts,
];

const SCOPES = [
  "Terminating",
  "NotTerminating",
  "BestEffort",
  "NotBestEffort",
  "PriorityClass",
  "CrossNamespacePodAffinity",
  "VolumeAttributesClass",
];

/** The fields of a LimitRange, of which none may be more than a later one. */
const RANGE_ORDER = ["min", "defaultRequest", "default", "max"];
const OF_CONTAINERS: Rules = Object.fromEntries(RANGE_ORDER.map((name) => [name, RESOURCE_NAMES]));

export const POLICIES: RulesByKind = {
  "policy/PodDisruptionBudget": {
    spec: [availableOrUnavailable, {
      selector: LABEL_SELECTOR,
      minAvailable: countOrPercent(100),
      maxUnavailable: countOrPercent(100),
    }],
  },
  "/ResourceQuota": {
    spec: {
      hard: QUOTAS,
      scopes: each(oneOf(...SCOPES)),
      scopeSelector: { matchExpressions: each(VALUES_OF_OPERATOR) },
    },
  },
  "/LimitRange": {
    spec: {
      limits: [
        unique("type"),
        each(
          rangeInOrder,
          { type: limitType },
          dependingOn("type", {
            Pod: [OF_CONTAINERS, noDefaults],
            Container: OF_CONTAINERS,
            PersistentVolumeClaim: someStorage,
          }),
        ),
      ],
    },
  },
  "scheduling.k8s.io/PriorityClass": (priority) => {
    const name = priority.at("metadata", "name");
    if (!name.text.startsWith("system-")) check(priority, { value: between(-Infinity, 1e9) });
    else if (!/^system-(?:cluster|node)-critical$/.test(name.text)) name.refuse('cannot start with "system-"');
  },
  "node.k8s.io/RuntimeClass": {
    handler: SHORT_NAME,
    overhead: { podFixed: AMOUNTS },
    scheduling: { nodeSelector: LABELS, tolerations: each(TOLERATION) },
  },
};

function availableOrUnavailable(spec: Field): void {
  if (spec.at("minAvailable").isSet) forbids("together with minAvailable", "maxUnavailable")(spec);
}

function wholeCounts(quotas: Field): void {
  for (const [name, count] of quotas.entries) {
    const isCount = COUNTED.includes(name) || name.startsWith("count/");
    if (isCount && (amountOf(count.value) ?? 0n) % ONE_UNIT !== 0n) count.refuse("must be a whole number");
  }
}

function limitType(type: Field): void {
  if (!type.text.includes("/")) oneOf("Pod", "Container", "PersistentVolumeClaim")(type);
}

function noDefaults(limit: Field): void {
  for (const name of ["default", "defaultRequest"]) {
    if (limit.at(name).entries.length > 0) forbids("with the type Pod", name)(limit);
  }
}

function someStorage(limit: Field): void {
  if (!limit.at("min", "storage").isSet && !limit.at("max", "storage").isSet) {
    limit.at("max", "storage").refuseAsMissing("without min.storage");
  }
}

function rangeInOrder(limit: Field): void {
  RANGE_ORDER.forEach((name, index) => {
    for (const [resource, low] of limit.at(name).entries) {
      const lower = RANGE_ORDER.slice(index + 1).map((later) => limit.at(later, resource))
        .find((high) => high.isSet && (amountOf(high.value) ?? 0n) < (amountOf(low.value) ?? 0n));
      if (lower) low.conflictWith(lower, `cannot be more than ${lower.name}`);
    }
  });
  for (const [, ratio] of limit.at("maxLimitRequestRatio").entries) {
    if ((amountOf(ratio.value) ?? 0n) < ONE_UNIT) ratio.refuse("must be at least 1");
  }
}
