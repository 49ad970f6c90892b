// What cannot be changed in pods, and in the kinds that make them.

import { formatField, listAt, own } from "../../base/data.ts";
import { keyOf } from "../../manifest/keyed_lists.ts";
import type { FieldOptions } from "../fields.ts";
import type { Details, Objection } from "../objection.ts";
import { type Pair, pairAt } from "./differences.ts";
import { fixed, immutable, RECREATE, specFixedBut, type UpdateRule } from "./update_rule.ts";

const FOR_JOB = `Give the Job a new name, make it a hook, or ${RECREATE}`;
const FOR_STATEFUL_SET = "Undo the change, or delete the StatefulSet just before the sync with " +
  "kubectl delete --cascade=orphan, which keeps its pods and claims.";

/** What may change in the template of a suspended Job, in one release of Kubernetes or another. */
const WHILE_SUSPENDED =
  /^spec\.template\.(?:metadata|spec\.(?:affinity|nodeSelector|tolerations|schedulingGates|\w+\[\d+\]\.resources))/;
/** The labels by which the server ties a Job to its pods. */
const JOB_LABEL = /\.(?:batch\.kubernetes\.io\/)?(?:job-name|controller-uid)$/;

const MUTABLE_IN_POD = /^spec\.\w+\[\d+\]\.image$/;
/** What the server or an admission plugin may have put into a Pod that did not have it. */
const FILLED_INTO_POD =
  /^spec\.(?:nodeName|priority|preemptionPolicy|serviceAccountName|enableServiceLinks|imagePullSecrets|overhead|\w+\[\d+\]\.(?:resources|ports))/;

export const WORKLOAD_UPDATES: Record<string, UpdateRule[]> = {
  "/Pod": [specFixedBut("activeDeadlineSeconds schedulingGates tolerations", inPod), lostToleration],
  "apps/DaemonSet": [fixed("spec.selector")],
  "apps/Deployment": [fixed("spec.selector"), deploymentStrategy],
  "apps/ReplicaSet": [fixed("spec.selector")],
  "apps/StatefulSet": [
    fixed(
      "spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates",
      () => ({ hint: FOR_STATEFUL_SET }),
    ),
    statefulSetStrategy,
  ],
  "batch/Job": [
    fixed("spec.template spec.selector spec.completions spec.completionMode spec.managedBy", inJob),
    fixed("spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex", inJob),
    (job, { mode }) => mode === "replace" ? replacedJob(job) : [],
  ],
};

function inPod(difference: Pair): Details | undefined {
  const field = formatField(difference.path);
  // The pull policy that the server chose for the first image stays.
  if (MUTABLE_IN_POD.test(field) || field.endsWith(".imagePullPolicy")) return undefined;
  const isOnOneSide = difference.base === undefined || difference.head === undefined;
  return isOnOneSide && FILLED_INTO_POD.test(field) ? { verdict: "doubtful" } : {};
}

function lostToleration(pod: Pair): Objection[] {
  const tolerations = pairAt(pod, "spec", "tolerations");
  const keysIn = (list: unknown): Set<string> =>
    new Set(listAt(list, []).map((it) => keyOf(it, ["key", "operator", "value", "effect"])));
  return keysIn(tolerations.base).isSubsetOf(keysIn(tolerations.head))
    ? []
    : [immutable(tolerations, "can only be added to")];
}

function inJob(difference: Pair, job: Pair): Details | undefined {
  const field = formatField(difference.path);
  const spec = pairAt(job, "spec");
  if (own(spec.base, "suspend") === true && WHILE_SUSPENDED.test(field)) return undefined;
  if (JOB_LABEL.test(field)) return undefined;
  return field === "spec.completions" && allowsCompletions(spec) ? undefined : forJob(spec);
}

function allowsCompletions({ base, head }: Pair): boolean {
  const completions = own(head, "completions") ?? undefined;
  // What the server filled in stays.
  if (completions === undefined) return (own(base, "completions") ?? undefined) === undefined;
  return own(head, "completionMode") === "Indexed" && completions === (own(head, "parallelism") ?? 1);
}

function forJob(spec: Pair): Details {
  if ((own(spec.base, "ttlSecondsAfterFinished") ?? null) === null) return { hint: FOR_JOB };
  return { verdict: "doubtful", hint: `This holds until ttlSecondsAfterFinished has removed the Job. ${FOR_JOB}` };
}

function replacedJob(job: Pair): Objection[] {
  const selector = pairAt(job, "spec", "selector");
  if (selector.head !== undefined) return [];
  return [immutable(selector, "was made by the server, and Replace=true would remove it", forJob(pairAt(job, "spec")))];
}

/** The server has filled in `rollingUpdate`, and server-side apply removes only what it applied itself. */
function deploymentStrategy(deployment: Pair, { mode }: FieldOptions): Objection[] {
  const strategy = pairAt(deployment, "spec", "strategy");
  const isSwitched = own(strategy.base, "type") !== "Recreate" && own(strategy.head, "type") === "Recreate";
  if (mode !== "server-side" || !isSwitched || pairAt(strategy, "rollingUpdate").base !== undefined) return [];
  return [leftOver(strategy, "Recreate")];
}

/** The server fills in `rollingUpdate` only for a set that names no type, and neither kind of apply removes it. */
function statefulSetStrategy(set: Pair, { mode }: FieldOptions): Objection[] {
  const strategy = pairAt(set, "spec", "updateStrategy");
  const wasFilledIn = pairAt(strategy, "type").base === undefined &&
    pairAt(strategy, "rollingUpdate").base === undefined;
  const isCleared = mode === "replace" || own(strategy.head, "rollingUpdate") === null;
  return wasFilledIn && !isCleared && own(strategy.head, "type") === "OnDelete" ? [leftOver(strategy, "OnDelete")] : [];
}

function leftOver(strategy: Pair, type: string): Objection {
  return immutable(pairAt(strategy, "type"), `cannot become ${type} while the server's own rollingUpdate is there`, {
    hint: "Sync the object once with the sync option Replace=true.",
  });
}
