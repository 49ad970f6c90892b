import { ANY_NAME } from "./common.ts";
import type { Field } from "./field.ts";
import {
  always,
  amountAtLeast,
  atMostOneOf,
  between,
  check,
  each,
  forbids,
  needs,
  needsWhen,
  oneOf,
  POSITIVE,
  type Rules,
  type RulesByKind,
} from "./rule.ts";

const REFERENCE: Rules = { kind: ANY_NAME, name: ANY_NAME };

const TARGET: Rules = {
  type: oneOf("Utilization", "Value", "AverageValue"),
  value: amountAtLeast("more than zero"),
  averageValue: amountAtLeast("more than zero"),
  averageUtilization: POSITIVE,
};

const USAGE: Rules = {
  target: [TARGET, someOf("averageUtilization", "averageValue"), atMostOneOf("averageUtilization", "averageValue")],
};
const METRIC: Rules = { metric: { name: ANY_NAME }, target: TARGET };

/** For each type of metric, its field and the rules for that. */
const SOURCES = new Map<string, [string, Rules]>([
  ["Resource", ["resource", USAGE]],
  ["ContainerResource", ["containerResource", USAGE]],
  ["Pods", ["pods", [METRIC, { target: needs("averageValue") }]]],
  ["Object", ["object", [METRIC, { describedObject: REFERENCE, target: someOf("value", "averageValue") }]]],
  ["External", ["external", [METRIC, {
    target: [someOf("value", "averageValue"), atMostOneOf("value", "averageValue")],
  }]]],
]);

const SCALING: Rules = {
  stabilizationWindowSeconds: between(0, 3600),
  selectPolicy: oneOf("Max", "Min", "Disabled"),
  policies: each(always("value", POSITIVE), always("periodSeconds", between(1, 1800)), {
    type: oneOf("Pods", "Percent"),
  }),
};

export const AUTOSCALING: RulesByKind = {
  "autoscaling/HorizontalPodAutoscaler": {
    spec: [maxAboveMin, {
      scaleTargetRef: [REFERENCE, namesGroup],
      minReplicas: [between(0, Infinity), scaleToZero],
      maxReplicas: POSITIVE,
      targetCPUUtilizationPercentage: POSITIVE,
      metrics: each({ type: oneOf(...SOURCES.keys()) }, sourceOfType),
      behavior: { scaleUp: SCALING, scaleDown: SCALING },
    }],
  },
};

function someOf(first: string, second: string): Rules {
  return (target) => {
    if (!target.at(second).isSet) check(target, needsWhen(`without ${second}`, first));
  };
}

function scaleToZero(replicas: Field): void {
  if (replicas.number === 0) {
    replicas.refuse("can be 0 only with the feature gate HPAScaleToZero", { verdict: "doubtful" });
  }
}

function maxAboveMin(spec: Field): void {
  const min = spec.at("minReplicas");
  const max = spec.at("maxReplicas");
  if (max.number < min.number) max.conflictWith(min, `cannot be less than minReplicas, which is ${min.number}`);
}

function sourceOfType(metric: Field): void {
  const type = metric.at("type").text;
  const [name, rules] = SOURCES.get(type) ?? [];
  if (name === undefined || rules === undefined) return;
  const others = [...SOURCES.values()].map(([other]) => other).filter((other) => other !== name);
  check(metric, [needsWhen(`with the type ${type}`, name), forbids(`with the type ${type}`, ...others), {
    [name]: rules,
  }]);
}

function namesGroup(target: Field): void {
  const apiVersion = target.at("apiVersion");
  if (target.at("kind").text === "ReplicationController" || /^[^/]+\/[^/]*$/.test(apiVersion.text)) return;
  apiVersion.refuse("must have a group and a version, as apps/v1 does", { since: "1.34" });
}
