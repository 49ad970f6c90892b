// Roles and their bindings.

import { ANY_NAME, LABEL_SELECTOR, NAME } from "./common.ts";
import type { Field } from "./field.ts";
import {
  check,
  dependingOn,
  each,
  forbids,
  needs,
  needsWhen,
  oneOf,
  type Rule,
  type Rules,
  type RulesByKind,
  unlessEmpty,
} from "./rule.ts";

const RBAC = "rbac.authorization.k8s.io";

const RBAC_GROUP: Rules = { apiGroup: unlessEmpty(exactly(RBAC)) };

const SUBJECT: Rules = [
  needs("name"),
  { kind: exactly("ServiceAccount", "User", "Group") },
  dependingOn("kind", {
    ServiceAccount: [{ name: NAME }, forbids("for a ServiceAccount", "apiGroup")],
    User: RBAC_GROUP,
    Group: RBAC_GROUP,
  }),
];

export const ACCESS: RulesByKind = {
  [`${RBAC}/Role`]: { rules: each(forbids("in a Role", "nonResourceURLs"), resourcesOrUrls) },
  [`${RBAC}/ClusterRole`]: {
    rules: each(resourcesOrUrls),
    aggregationRule: [needs("clusterRoleSelectors"), { clusterRoleSelectors: each(LABEL_SELECTOR) }],
  },
  [`${RBAC}/RoleBinding`]: {
    roleRef: [RBAC_GROUP, { kind: exactly("Role", "ClusterRole"), name: ANY_NAME }],
    subjects: each(SUBJECT),
  },
  [`${RBAC}/ClusterRoleBinding`]: {
    roleRef: [RBAC_GROUP, { kind: exactly("ClusterRole"), name: ANY_NAME }],
    subjects: each(SUBJECT, dependingOn("kind", { ServiceAccount: needsWhen("in a ClusterRoleBinding", "namespace") })),
  },
};

/** These choices have been the same in every release. */
function exactly(...choices: string[]): Rule {
  return (field) => field.qualifying({ verdict: "refused" }, () => oneOf(...choices)(field));
}

function resourcesOrUrls(rule: Field): void {
  if (rule.at("nonResourceURLs").isEmpty) check(rule, needs("apiGroups", "resources"));
  else check(rule, forbids("together with nonResourceURLs", "apiGroups", "resources", "resourceNames"));
}
