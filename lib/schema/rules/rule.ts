// The words in which the tables of this folder are written.

import { isMapping, own } from "../../base/data.ts";
import { slipFor, suggest } from "../../base/nearest.ts";
import type { TextRule } from "../../manifest/names.ts";
import { amountOf } from "../../manifest/quantity.ts";
import { quoted } from "../fields.ts";
import type { Details } from "../objection.ts";
import type { Field } from "./field.ts";

export type Rule = (field: Field) => void;

/**
 * A rule, a list of rules for the same field, or a table of rules for the fields below it. A table passes over the
 * fields that are absent:
 *
 *     [needs("name"), { port: between(1, 65535), hosts: each(text(HOST_NAME)) }]
 */
export type Rules = Rule | readonly Rules[] | Table;

type Table = { readonly [field: string]: Rules };

/** By `group/Kind`. */
export type RulesByKind = Record<string, Rules>;

export function check(field: Field, rules: Rules): void {
  if (typeof rules === "function") rules(field);
  else if (Array.isArray(rules)) { for (const rule of rules) check(field, rule); }
  else checkTable(field, rules as Table);
}

function checkTable(field: Field, table: Table): void {
  const { value } = field;
  if (!isMapping(value)) return;
  // The names are those of Kubernetes' fields, so none of them is one that every object inherits.
  for (const name in table) if (value[name] !== undefined && value[name] !== null) check(field.at(name), table[name]);
}

export function each(...rules: Rules[]): Rule {
  return (list) => list.items.forEach((item) => check(item, rules));
}

export function eachValue(...rules: Rules[]): Rule {
  return (mapping) => mapping.entries.forEach(([, value]) => check(value, rules));
}

/** For a field in which the server takes an empty value for none. */
export function unlessEmpty(...rules: Rules[]): Rule {
  return (field) => {
    if (!field.isEmpty) check(field, rules);
  };
}

/** For a mapping that the server checks even if it is absent. */
export function always(name: string, ...rules: Rules[]): Rule {
  return (parent) => check(parent.at(name), rules);
}

/** Rules that do not hold on every cluster. */
export function qualified(details: Details, ...rules: Rules[]): Rule {
  return (field) => field.qualifying(details, () => check(field, rules));
}

/** The rules for the value that one field has. Those under "" are for an absent value. */
export function dependingOn(name: string, cases: Record<string, Rules>): Rule {
  return (parent) => check(parent, own(cases, parent.at(name).text) as Rules ?? []);
}

export function between(min: number, max: number): Rule {
  return (field) => {
    if (field.number < min) field.refuse(`must be at least ${min}`);
    if (field.number > max) field.refuse(`must be at most ${max}`);
  };
}

export function atLeast(min: number): Rule {
  return between(min, Infinity);
}

export const NOT_NEGATIVE: Rule = atLeast(0);
export const POSITIVE: Rule = atLeast(1);

export function amountAtLeast(least: "zero" | "more than zero"): Rule {
  return (field) => {
    const amount = amountOf(field.value ?? 0) ?? 1n;
    if (least === "zero" && amount < 0n) field.refuse("must be at least 0");
    if (least === "more than zero" && amount <= 0n) field.refuse("must be more than 0");
  };
}

export function atMostItems(count: number): Rule {
  return (list) => {
    if (list.items.length > count) list.refuse(`must have at most ${count} item${count === 1 ? "" : "s"}`);
  };
}

export function text({ what, pattern, hint }: TextRule): Rule {
  return (field) => {
    if (pattern.test(field.text)) return;
    const quote = quoted(field.text);
    field.refuse(`is not a valid ${what}${quote ? `: ${quote}` : ""}`, { hint });
  };
}

export function keys({ pattern, hint }: TextRule): Rule {
  return (mapping) => {
    for (const [key, field] of mapping.entries) if (!pattern.test(key)) field.refuse("is not a valid key", { hint });
  };
}

/** A later Kubernetes may know more choices, though hardly one that looks like a slip. */
export function oneOf(...choices: string[]): Rule {
  return (field) => {
    if (choices.includes(field.text)) return;
    field.refuse(`cannot be ${quoted(field.text) ?? "that"}`, {
      verdict: field.text === "" || slipFor(field.text, choices) ? "refused" : "unknown",
      hint: suggest(field.text, choices),
    });
  };
}

export function needs(...names: string[]): Rule {
  return (parent) => {
    for (const name of names) if (parent.at(name).isEmpty) parent.at(name).refuseAsMissing();
  };
}

/** `when` goes on from "is needed". */
export function needsWhen(when: string, ...names: string[]): Rule {
  return (parent) => {
    for (const name of names) if (parent.at(name).isEmpty) parent.at(name).refuseAsMissing(when);
  };
}

/** `when` goes on from "cannot be set". An empty text or list counts as not set. */
export function forbids(when: string, ...names: string[]): Rule {
  return (parent) => {
    for (const name of names) {
      if (!parent.has(name)) continue;
      const field = parent.at(name);
      const isSet = typeof field.value === "number" || typeof field.value === "boolean" || !field.isEmpty;
      if (isSet) field.refuse(`cannot be set ${when}`, { rule: "conflicting-fields" });
    }
  };
}

export function atMostOneOf(...names: string[]): Rule {
  return (parent) => {
    const [first, second] = parent.given(names);
    if (second === undefined) return;
    parent.at(second).refuse(`cannot be set together with ${first}`, { rule: "conflicting-fields", hint: "Keep one." });
  };
}

export function exactlyOneOf(...names: string[]): Rule {
  const atMostOne = atMostOneOf(...names);
  return (parent) => {
    if (parent.given(names).length > 0) return atMostOne(parent);
    // A field that we do not know may be a later Kubernetes' choice.
    const hasOther = parent.entries.some(([key, { value }]) => !names.includes(key) && typeof value === "object");
    const hint = `Give it one of: ${names.slice(0, 8).join(", ")}${names.length > 8 ? ", ..." : "."}`;
    parent.refuse("says too little", { rule: "missing-field", verdict: hasOther ? "unknown" : "refused", hint });
  };
}

/** The items differ in the field `key`, if it is not empty. With no key, they differ as texts. */
export function unique(key?: string): Rule {
  return (list) => refuseRepeats(list.items, key ?? "", (item) => (key === undefined ? item : item.at(key)).text);
}

/** Refuses each item whose identity an earlier one has, unless that is empty. */
export function refuseRepeats(items: Field[], what: string, identityOf: (item: Field) => string): void {
  if (items.length < 2) return;
  const earlier = new Map<string, Field>();
  for (const item of items) {
    const identity = identityOf(item);
    const first = earlier.get(identity);
    if (first) item.conflictWith(first, `${what ? `has the same ${what} as` : "repeats"} ${first.name}`, REPEATED);
    else if (identity !== "") earlier.set(identity, item);
  }
}

const REPEATED: Details = { rule: "repeated-item" };
