import { LABEL_SELECTOR, QUALIFIED_NAME } from "./common.ts";
import type { Field } from "./field.ts";
import { checkPodTemplate } from "./pods.ts";
import {
  always,
  atMostItems,
  check,
  dependingOn,
  each,
  exactlyOneOf,
  forbids,
  needs,
  needsWhen,
  NOT_NEGATIVE,
  oneOf,
  type Rules,
  type RulesByKind,
  unlessEmpty,
} from "./rule.ts";
import { schedule, timeZone } from "./schedule.ts";
import { selectsOwnPods } from "./workloads.ts";

const LONGEST_LABEL = 63;

const NOT_INDEXED = forbids(
  "unless completionMode is Indexed",
  "backoffLimitPerIndex",
  "maxFailedIndexes",
  "successPolicy",
);

const FAILURE_RULE: Rules = [exactlyOneOf("onExitCodes", "onPodConditions"), {
  onExitCodes: exitCodes,
  onPodConditions: each({ type: QUALIFIED_NAME, status: unlessEmpty(oneOf("True", "False", "Unknown")) }),
}];

const JOB_SPEC: Rules = [
  {
    parallelism: NOT_NEGATIVE,
    completions: NOT_NEGATIVE,
    activeDeadlineSeconds: NOT_NEGATIVE,
    backoffLimit: NOT_NEGATIVE,
    backoffLimitPerIndex: NOT_NEGATIVE,
    maxFailedIndexes: NOT_NEGATIVE,
    ttlSecondsAfterFinished: NOT_NEGATIVE,
    podFailurePolicy: { rules: [atMostItems(20), each(FAILURE_RULE)] },
    successPolicy: needs("rules"),
    template: [checkPodTemplate, { spec: always("restartPolicy", endsSomeTime) }],
  },
  dependingOn("completionMode", { "": NOT_INDEXED, "NonIndexed": NOT_INDEXED, "Indexed": indexed }),
  failurePolicy,
];

export const JOBS: RulesByKind = {
  "batch/Job": [nameFitsLabel, { spec: [JOB_SPEC, manualSelector] }],
  "batch/CronJob": {
    spec: {
      schedule,
      timeZone,
      startingDeadlineSeconds: NOT_NEGATIVE,
      successfulJobsHistoryLimit: NOT_NEGATIVE,
      failedJobsHistoryLimit: NOT_NEGATIVE,
      jobTemplate: {
        spec: [JOB_SPEC, forbids("in a CronJob", "selector"), {
          manualSelector: unlessEmpty((it) => it.refuse("cannot be true in a CronJob")),
        }],
      },
    },
  },
};

function endsSomeTime(policy: Field): void {
  const hint = "Set it to Never or OnFailure.";
  if (policy.isEmpty) policy.refuseAsMissing("in a Job", { hint });
  else if (policy.text === "Always") policy.refuse("cannot be Always in a Job", { hint });
}

function indexed(spec: Field): void {
  // With neither of the two, both are 1.
  if (spec.at("parallelism").isSet && !spec.at("completions").isSet) {
    spec.at("completions").refuseAsMissing("in an indexed Job");
  }
  if (!spec.at("backoffLimitPerIndex").isSet) forbids("without backoffLimitPerIndex", "maxFailedIndexes")(spec);
}

function failurePolicy(spec: Field): void {
  const policy = spec.at("podFailurePolicy");
  if (!policy.isSet) return;
  const restart = spec.at("template", "spec", "restartPolicy");
  if (restart.text === "OnFailure") restart.conflictWith(policy, "must be Never with a podFailurePolicy");
  const replacement = spec.at("podReplacementPolicy");
  if (replacement.text === "TerminatingOrFailed") {
    replacement.conflictWith(policy, "must be Failed with a podFailurePolicy");
  }
  const pod = spec.at("template", "spec");
  const names = new Set(
    [...pod.at("containers").items, ...pod.at("initContainers").items].map((it) => it.at("name").text),
  );
  for (const rule of policy.at("rules").items) {
    const name = rule.at("onExitCodes", "containerName");
    if (name.isSet && !names.has(name.text)) name.conflictWith(pod, "names no container of the pod");
  }
}

function exitCodes(requirement: Field): void {
  requirement.at("values").items.forEach((code, index, codes) => {
    if (code.number === 0 && requirement.at("operator").text === "In") code.refuse("cannot be 0 with the operator In");
    if (index > 0 && code.number <= codes[index - 1].number) code.refuse("must be more than the code before it");
  });
}

function manualSelector(spec: Field): void {
  if (!spec.at("manualSelector").isEmpty) {
    return check(spec, [needsWhen("with manualSelector", "selector"), { selector: LABEL_SELECTOR }, selectsOwnPods]);
  }
  const selector = spec.at("selector");
  if (selector.at("matchLabels").entries.every(([key]) => /(?:^|\/)(?:job-name|controller-uid)$/.test(key))) return;
  selector.refuse("needs manualSelector: true", {
    rule: "conflicting-fields",
    hint: "Leave it out, and the server makes one.",
  });
}

function nameFitsLabel(job: Field): void {
  const name = job.at("metadata", "name");
  if (name.text.length <= LONGEST_LABEL || !job.at("spec", "manualSelector").isEmpty) return;
  name.refuse(`must have at most ${LONGEST_LABEL} characters, since a Job's pods have it as a label`);
}
