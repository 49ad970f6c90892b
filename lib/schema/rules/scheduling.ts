// Where a pod may run.

import { LABEL_VALUE } from "../../manifest/names.ts";
import { LABEL_SELECTOR, NAME, NAMESPACE, NODE_SELECTOR, NODE_SELECTOR_TERM, QUALIFIED_NAME } from "./common.ts";
import type { Field } from "./field.ts";
import {
  always,
  between,
  dependingOn,
  each,
  forbids,
  POSITIVE,
  qualified,
  refuseRepeats,
  type Rules,
  text,
  unique,
  unlessEmpty,
} from "./rule.ts";

const WEIGHT = always("weight", between(1, 100));

const AFFINITY_TERM: Rules = [keysWithSelector, {
  labelSelector: LABEL_SELECTOR,
  namespaceSelector: LABEL_SELECTOR,
  namespaces: each(NAMESPACE),
  topologyKey: QUALIFIED_NAME,
  matchLabelKeys: each(QUALIFIED_NAME),
  mismatchLabelKeys: each(QUALIFIED_NAME),
}];

const POD_AFFINITY: Rules = {
  requiredDuringSchedulingIgnoredDuringExecution: each(AFFINITY_TERM),
  preferredDuringSchedulingIgnoredDuringExecution: each(WEIGHT, { podAffinityTerm: AFFINITY_TERM }),
};

export const TOLERATION: Rules = [
  { key: unlessEmpty(QUALIFIED_NAME) },
  dependingOn("operator", {
    "": [keyToCompare, { value: text(LABEL_VALUE) }],
    "Equal": [keyToCompare, { value: text(LABEL_VALUE) }],
    "Exists": forbids("with the operator Exists", "value"),
  }),
  (toleration) => {
    if (toleration.at("effect").text !== "NoExecute") {
      forbids("unless effect is NoExecute", "tolerationSeconds")(toleration);
    }
  },
];

const SPREAD: Rules = [
  always("maxSkew", POSITIVE),
  keysWithSelector,
  dependingOn("whenUnsatisfiable", { ScheduleAnyway: forbids("with ScheduleAnyway", "minDomains") }),
  {
    minDomains: POSITIVE,
    labelSelector: qualified({ since: "1.27" }, LABEL_SELECTOR),
    matchLabelKeys: each(QUALIFIED_NAME),
  },
];

/** For the spec of a pod. */
export const SCHEDULING: Rules = {
  nodeName: unlessEmpty(NAME),
  priorityClassName: unlessEmpty(NAME),
  runtimeClassName: NAME,
  tolerations: each(TOLERATION),
  schedulingGates: [unique("name"), each(always("name", QUALIFIED_NAME))],
  topologySpreadConstraints: [each(SPREAD), oneSpreadEach],
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: NODE_SELECTOR,
      preferredDuringSchedulingIgnoredDuringExecution: each(WEIGHT, { preference: NODE_SELECTOR_TERM }),
    },
    podAffinity: POD_AFFINITY,
    podAntiAffinity: POD_AFFINITY,
  },
};

function keyToCompare(toleration: Field): void {
  const key = toleration.at("key");
  if (key.isEmpty) key.refuseAsMissing("unless operator is Exists");
}

function keysWithSelector(term: Field): void {
  if (!term.at("labelSelector").isSet) forbids("without labelSelector", "matchLabelKeys", "mismatchLabelKeys")(term);
}

function oneSpreadEach({ items }: Field): void {
  refuseRepeats(
    items,
    "topologyKey and whenUnsatisfiable",
    (it) => `${it.at("topologyKey").text} ${it.at("whenUnsatisfiable").text}`,
  );
}
