// The kinds that keep pods running.

import { countOrPercent, LABEL_SELECTOR, SHORT_NAME } from "./common.ts";
import type { Field } from "./field.ts";
import { checkPodTemplate } from "./pods.ts";
import {
  always,
  check,
  dependingOn,
  forbids,
  NOT_NEGATIVE,
  oneOf,
  qualified,
  type Rules,
  type RulesByKind,
  unlessEmpty,
} from "./rule.ts";
import { CLAIM_SPEC } from "./storage.ts";

const DEFAULT_DEADLINE = 600;

const KEEPS_PODS: Rules = {
  replicas: NOT_NEGATIVE,
  minReadySeconds: NOT_NEGATIVE,
  template: {
    spec: [
      { restartPolicy: unlessEmpty(alwaysRestarts) },
      forbids("in a pod that is kept running", "activeDeadlineSeconds"),
    ],
  },
};

const SELECTS_PODS: Rules = [KEEPS_PODS, { selector: LABEL_SELECTOR }, selectsSomething, selectsOwnPods];

const DEPLOYMENT: Rules = [SELECTS_PODS, deadlineAfterReady, {
  template: checkPodTemplate,
  revisionHistoryLimit: NOT_NEGATIVE,
  strategy: [dependingOn("type", { Recreate: forbids("with the type Recreate", "rollingUpdate") }), {
    type: unlessEmpty(oneOf("RollingUpdate", "Recreate")),
    rollingUpdate: [{ maxSurge: countOrPercent(Infinity), maxUnavailable: countOrPercent(100) }, (update) => {
      if (isZero(update.at("maxSurge")) && isZero(update.at("maxUnavailable"))) refuseStandstill(update);
    }],
  }],
}];

const DAEMON_UPDATE: Rules = {
  rollingUpdate: [{ maxSurge: countOrPercent(100), maxUnavailable: countOrPercent(100) }, surgeOrUnavailable],
};

const DAEMON_SET: Rules = [SELECTS_PODS, {
  template: checkPodTemplate,
  revisionHistoryLimit: NOT_NEGATIVE,
  updateStrategy: [
    { type: unlessEmpty(oneOf("RollingUpdate", "OnDelete")) },
    dependingOn("type", { "": DAEMON_UPDATE, "RollingUpdate": DAEMON_UPDATE }),
  ],
}];

const RETENTION = unlessEmpty(oneOf("Retain", "Delete"));

const STATEFUL_SET: Rules = [
  SELECTS_PODS,
  // Earlier servers take the set, and then refuse each pod or claim that is made from it.
  qualified({ since: "1.34" }, podsWithClaims, { serviceName: unlessEmpty(SHORT_NAME) }),
  {
    ordinals: { start: NOT_NEGATIVE },
    persistentVolumeClaimRetentionPolicy: { whenDeleted: RETENTION, whenScaled: RETENTION },
    updateStrategy: [dependingOn("type", { OnDelete: forbids("with the type OnDelete", "rollingUpdate") }), {
      type: unlessEmpty(oneOf("RollingUpdate", "OnDelete")),
      rollingUpdate: { partition: NOT_NEGATIVE },
    }],
  },
];

export const WORKLOADS: RulesByKind = {
  "apps/Deployment": { spec: DEPLOYMENT },
  "apps/DaemonSet": { spec: DAEMON_SET },
  "apps/StatefulSet": { spec: STATEFUL_SET },
  "apps/ReplicaSet": { spec: [SELECTS_PODS, { template: checkPodTemplate }] },
  "/ReplicationController": {
    spec: [KEEPS_PODS, { template: checkPodTemplate }, (spec) => checkLabelsMatch(spec.at("selector"), spec)],
  },
};

function alwaysRestarts(policy: Field): void {
  if (policy.text !== "Always") policy.refuse("must be Always", { hint: "Use a Job for a pod that ends." });
}

function selectsSomething(spec: Field): void {
  const selector = spec.at("selector");
  if (Object.keys(selector.at("matchLabels").value ?? {}).length === 0 && selector.at("matchExpressions").isEmpty) {
    selector.refuseAsMissing();
  }
}

export function selectsOwnPods(spec: Field): void {
  checkLabelsMatch(spec.at("selector", "matchLabels"), spec);
  for (const requirement of spec.at("selector", "matchExpressions").items) {
    const labels = spec.at("template", "metadata", "labels");
    const label = labels.at(requirement.at("key").text);
    const value = label.isSet ? label.text : undefined;
    const isListed = requirement.at("values").items.some(({ text }) => text === value);
    const outcomes = new Map([["In", isListed], ["NotIn", !isListed], ["Exists", value !== undefined], [
      "DoesNotExist",
      value === undefined,
    ]]);
    if (outcomes.get(requirement.at("operator").text) === false) {
      requirement.conflictWith(labels, `does not match ${labels.name}`);
    }
  }
}

function checkLabelsMatch(wanted: Field, spec: Field): void {
  const labels = spec.at("template", "metadata", "labels");
  for (const [key, label] of wanted.entries) {
    if (labels.has(key) && labels.at(key).text === label.text) continue;
    label.conflictWith(labels, `does not match ${labels.name}`, {
      hint: "Give the pods every label that the selector asks for.",
    });
  }
}

function deadlineAfterReady(spec: Field): void {
  const deadline = spec.at("progressDeadlineSeconds");
  const ready = spec.at("minReadySeconds");
  if (deadline.isSet && deadline.number <= ready.number) {
    deadline.conflictWith(ready, `must be more than minReadySeconds, which is ${ready.number}`);
  }
  if (!deadline.isSet && ready.number >= DEFAULT_DEADLINE) {
    ready.conflictWith(deadline, `must be less than progressDeadlineSeconds, which is ${DEFAULT_DEADLINE}`);
  }
}

function isZero({ value }: Field): boolean {
  return value === 0 || (typeof value === "string" && /^0+%$/.test(value));
}

function refuseStandstill(update: Field): void {
  update.at("maxUnavailable").conflictWith(update, "cannot be 0 while maxSurge is 0");
}

/** A DaemonSet has exactly one of the two, and by default that is maxUnavailable. */
function surgeOrUnavailable(update: Field): void {
  const surge = update.at("maxSurge");
  const surges = surge.isSet && !isZero(surge);
  const stopsPods = !isZero(update.at("maxUnavailable"));
  if (surges && stopsPods) surge.conflictWith(update, "needs maxUnavailable: 0");
  if (!surges && !stopsPods) refuseStandstill(update);
}

function podsWithClaims(spec: Field): void {
  const claims = spec.at("volumeClaimTemplates").items;
  checkPodTemplate(spec.at("template"), claims.map((claim) => claim.at("metadata", "name").text));
  for (const claim of claims) check(claim, always("spec", CLAIM_SPEC));
}
