// The kinds that have the API server call another server, or apply a policy.

import { OBJECT_NAME } from "../../manifest/names.ts";
import { LABEL_SELECTOR, NAME, PORT, QUALIFIED_NAME } from "./common.ts";
import type { Field } from "./field.ts";
import {
  always,
  atMostItems,
  between,
  check,
  each,
  exactlyOneOf,
  forbids,
  needs,
  oneOf,
  type Rule,
  type Rules,
  type RulesByKind,
  text,
  unique,
  unlessEmpty,
} from "./rule.ts";

const ADMISSION = "admissionregistration.k8s.io";

export const VERSION_NAME: Rule = text({
  what: "name",
  pattern: /^[a-z](?:[-a-z\d]{0,61}[a-z\d])?$/,
  hint: 'It has at most 63 lower-case letters, digits and "-", starts with a letter, and does not end in "-".',
});

const WEBHOOK_NAME = text({
  what: "name",
  pattern: { test: (name) => OBJECT_NAME.pattern.test(name) && name.split(".").length >= 3 },
  hint: "Write a host name of at least three parts, such as pods.example.com.",
});

const WEBHOOK_URL = text({
  what: "URL",
  pattern: /^https:\/\/[^/@?#\s]+(?:\/[^?#]*)?\??#?$/i,
  hint: "It starts with https://, and has no user, query or fragment.",
});

const WEBHOOK_PATH = text({
  what: "path",
  pattern: {
    test: (path) =>
      path === "/" ||
      (path.startsWith("/") && path.slice(1).replace(/\/$/, "").split("/").every((it) => OBJECT_NAME.pattern.test(it))),
  },
  hint: 'It starts with "/", and its parts have lower-case letters, digits, "-" and ".".',
});

const SERVICE: Rules = [needs("name", "namespace"), { port: PORT }];

export const CLIENT_CONFIG: Rules = [exactlyOneOf("service", "url"), {
  url: WEBHOOK_URL,
  service: [SERVICE, { path: unlessEmpty(WEBHOOK_PATH) }],
}];

export const REVIEW_VERSIONS: Rules = [unique(), each(VERSION_NAME), (versions) => {
  if (!versions.items.some(({ text }) => text === "v1" || text === "v1beta1")) {
    versions.refuse("must have v1 or v1beta1");
  }
}];

const RESOURCE_RULE: Rules = [needs("operations", "apiGroups", "apiVersions", "resources"), {
  operations: [wildcardAlone, each(oneOf("*", "CREATE", "UPDATE", "DELETE", "CONNECT"))],
  apiGroups: wildcardAlone,
  apiVersions: [wildcardAlone, each(notEmpty)],
  resources: [resourceWildcards, each(notEmpty)],
  scope: oneOf("*", "Cluster", "Namespaced"),
}];

const SELECTORS: Rules = { namespaceSelector: LABEL_SELECTOR, objectSelector: LABEL_SELECTOR };
const CONDITIONS: Rules = [atMostItems(64), unique("name"), each({ name: QUALIFIED_NAME })];
const MATCH: Rules = [SELECTORS, { resourceRules: each(RESOURCE_RULE), excludeResourceRules: each(RESOURCE_RULE) }];

const CONFIGURATION: Rules = {
  webhooks: [
    unique("name"),
    each(SELECTORS, always("clientConfig", CLIENT_CONFIG), {
      name: WEBHOOK_NAME,
      rules: each(RESOURCE_RULE),
      sideEffects: oneOf("None", "NoneOnDryRun"),
      timeoutSeconds: between(1, 30),
      reinvocationPolicy: oneOf("Never", "IfNeeded"),
      admissionReviewVersions: REVIEW_VERSIONS,
      matchConditions: CONDITIONS,
    }),
  ],
};

export const WEBHOOKS: RulesByKind = {
  [`${ADMISSION}/MutatingWebhookConfiguration`]: CONFIGURATION,
  [`${ADMISSION}/ValidatingWebhookConfiguration`]: CONFIGURATION,
  [`${ADMISSION}/ValidatingAdmissionPolicy`]: always("spec", needs("matchConstraints"), someValidation, {
    matchConstraints: [MATCH, needs("resourceRules")],
    matchConditions: CONDITIONS,
    paramKind: needs("apiVersion", "kind"),
    validations: each({ reason: oneOf("Unauthorized", "Forbidden", "Invalid", "RequestEntityTooLarge") }),
  }),
  [`${ADMISSION}/ValidatingAdmissionPolicyBinding`]: always("spec", needs("policyName", "validationActions"), {
    policyName: NAME,
    validationActions: [unique(), denyOrWarn],
    matchResources: MATCH,
    paramRef: [exactlyOneOf("name", "selector"), needs("parameterNotFoundAction"), { selector: LABEL_SELECTOR }],
  }),
  "apiregistration.k8s.io/APIService": [namedAfterVersion, {
    spec: [always("version", VERSION_NAME), certificateOrNone, {
      group: unlessEmpty(NAME),
      groupPriorityMinimum: between(1, 20000),
      versionPriority: between(1, 1000),
      service: SERVICE,
    }],
  }],
};

function notEmpty(item: Field): void {
  if (item.isEmpty) item.refuse("cannot be empty");
}

function wildcardAlone(list: Field): void {
  const { items } = list;
  if (items.length > 1 && items.some(({ text }) => text === "*")) {
    list.conflictWith(list, 'cannot have "*" and other items');
  }
}

function resourceWildcards(list: Field): void {
  const names = list.items.map(({ text }) => text);
  if (names.length > 1 && names.includes("*/*")) list.conflictWith(list, 'cannot have "*/*" and other items');
  // The server looks only at the last item that names no subresource.
  const last = names.findLast((name) => !name.includes("/"));
  if (names.includes("*") && last !== "*") list.conflictWith(list, 'cannot have "*" and other resources');
}

function someValidation(spec: Field): void {
  if (spec.at("auditAnnotations").isEmpty) check(spec, needs("validations"));
}

function denyOrWarn(actions: Field): void {
  const names = actions.items.map(({ text }) => text);
  if (names.includes("Deny") && names.includes("Warn")) actions.conflictWith(actions, "cannot have both Deny and Warn");
}

function namedAfterVersion(service: Field): void {
  const name = service.at("metadata", "name");
  const wanted = `${service.at("spec", "version").text}.${service.at("spec", "group").text}`;
  if (name.text !== wanted) {
    name.conflictWith(service.at("spec"), `must be ${wanted}, after spec.version and spec.group`);
  }
}

function certificateOrNone(spec: Field): void {
  const skips = !spec.at("insecureSkipTLSVerify").isEmpty;
  if (spec.at("service").isSet) check(spec, skips ? forbids("with insecureSkipTLSVerify", "caBundle") : []);
  else check(spec, forbids("without a service", "caBundle", ...skips ? ["insecureSkipTLSVerify"] : []));
}
