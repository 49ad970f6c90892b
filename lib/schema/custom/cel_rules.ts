// A CRD's `x-kubernetes-validations`. This module, and the CEL library with it, is loaded only for a CRD that has some.

import { Optional } from "@marcbachmann/cel-js";
import type { FieldPath } from "../../base/data.ts";
import { type Objection, objectionAt } from "../objection.ts";
import type { CelRule, Schema } from "../schema.ts";
import { Budget } from "./cel_functions.ts";
import { programOf } from "./cel_program.ts";
import { celValueOf } from "./cel_values.ts";

export interface RuleReview {
  objections: Objection[];
  uncheckedRules: number;
}

interface Walk extends RuleReview {
  /** An object on its own is held to the rules that do not read `oldSelf`, and an update to those that do. */
  isUpdate: boolean;
  budget: Budget;
}

const STEPS_PER_OBJECT = 2_000_000;
const LONGEST_MESSAGE = 300;

/** `head` and `base` have their defaults and the right types. */
export function checkRules(schema: Schema, head: unknown, base?: unknown): RuleReview {
  const walk: Walk = {
    isUpdate: base !== undefined,
    budget: new Budget(STEPS_PER_OBJECT),
    objections: [],
    uncheckedRules: 0,
  };
  visit(celValueOf(head, schema), celValueOf(base, schema), schema, [], walk);
  return { objections: walk.objections, uncheckedRules: walk.uncheckedRules };
}

function visit(self: unknown, oldSelf: unknown, schema: Schema | undefined, path: FieldPath, walk: Walk): void {
  if (schema === undefined || self === null) return;
  for (const rule of schema.rules ?? []) checkRule(rule, self, oldSelf ?? undefined, path, walk);
  if (self instanceof Map) {
    for (const [key, value] of self) {
      const oldValue = oldSelf instanceof Map ? oldSelf.get(key) : undefined;
      visit(value, oldValue, schema.fields?.get(key) ?? schema.otherFields, [...path, key], walk);
    }
  } else if (Array.isArray(self)) {
    // Only an item with keys has an old value.
    const keys = schema.listKeys ?? [];
    const keyOf = (item: unknown): string => keys.map((key) => item instanceof Map && item.get(key)).join("\n");
    const oldItems = new Map(keys.length > 0 && Array.isArray(oldSelf) ? oldSelf.map((it) => [keyOf(it), it]) : []);
    self.forEach((item, index) => visit(item, oldItems.get(keyOf(item)), schema.items, [...path, index], walk));
  }
}

function checkRule(rule: CelRule, self: unknown, oldSelf: unknown, path: FieldPath, walk: Walk): void {
  const program = programOf(rule.rule);
  if (program.readsOldSelf !== walk.isUpdate) return;
  if (walk.isUpdate && oldSelf === undefined && !rule.optionalOldSelf) return;
  const variables = { self, oldSelf: rule.optionalOldSelf ? Optional.of(oldSelf) : oldSelf };
  // The status is the controller's to write, so Git does not tell what it is.
  const readsStatus = path.length === 0 && /\bstatus\b/.test(rule.rule);
  const holds = readsStatus ? undefined : program.run(variables, walk.budget);
  if (typeof holds !== "boolean") walk.uncheckedRules++;
  if (holds !== false) return;
  const computed = rule.messageExpression && programOf(rule.messageExpression).run(variables, walk.budget);
  const reason = (typeof computed === "string" && computed) || rule.message || rule.rule;
  const what = `breaks a rule of its CRD: ${reason.trim().replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE)}`;
  walk.objections.push(
    objectionAt(path, what, { rule: walk.isUpdate ? "immutable-field" : "crd-rule", since: "1.25" }),
  );
}
