/**
 * The API server's rules that its OpenAPI description leaves out: those that bound a field, or relate it to another.
 * There is a table for each family of kinds, in the words of rule.ts. tests/e2e/schemas_test.ts holds them to the server.
 */

import { groupOf } from "../../manifest/identity.ts";
import type { KubeObject } from "../../manifest/resource.ts";
import type { FieldOptions } from "../fields.ts";
import type { Objection } from "../objection.ts";
import { ACCESS } from "./access.ts";
import { AUTOSCALING } from "./autoscaling.ts";
import { CONFIGURATION } from "./configuration.ts";
import { DEFINITIONS } from "./definitions.ts";
import { Field } from "./field.ts";
import { JOBS } from "./jobs.ts";
import { FINALIZERS_WITH_DOMAIN, METADATA } from "./metadata.ts";
import { NETWORKING } from "./networking.ts";
import { PODS } from "./pods.ts";
import { POLICIES } from "./policies.ts";
import { check, type Rules } from "./rule.ts";
import { SERVICES } from "./services.ts";
import { STORAGE } from "./storage.ts";
import { WEBHOOKS } from "./webhooks.ts";
import { WORKLOADS } from "./workloads.ts";

const FAMILIES = [
  ACCESS,
  AUTOSCALING,
  CONFIGURATION,
  DEFINITIONS,
  JOBS,
  NETWORKING,
  PODS,
  POLICIES,
  SERVICES,
  STORAGE,
  WEBHOOKS,
  WORKLOADS,
];
const BY_KIND = new Map<string, Rules>(FAMILIES.flatMap(Object.entries));

/** An object of a built-in kind has to have the right types. Of a custom resource, only the metadata is judged. */
export function checkRules(object: KubeObject, { isPlaceholder }: FieldOptions): Objection[] {
  const objections: Objection[] = [];
  const group = groupOf(object.apiVersion);
  const rules = [
    METADATA,
    ["", "apps", "batch"].includes(group) ? FINALIZERS_WITH_DOMAIN : [],
    BY_KIND.get(`${group}/${object.kind}`) ?? [],
  ];
  check(Field.of(object, { objections, isPlaceholder }), rules);
  return objections;
}
