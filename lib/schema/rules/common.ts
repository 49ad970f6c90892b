// Rules that the fields of many kinds share.

import { LABEL_KEY, LABEL_VALUE, NAMESPACE_NAME, OBJECT_NAME } from "../../manifest/names.ts";
import { PATH_SEGMENT, PORT_NAME } from "../text_rules.ts";
import type { Field } from "./field.ts";
import {
  between,
  dependingOn,
  each,
  eachValue,
  forbids,
  keys,
  needs,
  needsWhen,
  oneOf,
  qualified,
  type Rule,
  type Rules,
  text,
  unlessEmpty,
} from "./rule.ts";

export const NAME: Rule = text(OBJECT_NAME);
export const SHORT_NAME: Rule = text({
  ...NAMESPACE_NAME,
  what: "name",
  hint: NAMESPACE_NAME.hint.replace("namespace", "name"),
});
export const NAMESPACE: Rule = text(NAMESPACE_NAME);
export const ANY_NAME: Rule = unlessEmpty(text(PATH_SEGMENT));
/** Such as `example.com/thing`. */
export const QUALIFIED_NAME: Rule = text(LABEL_KEY);
export const LABELS: Rules = [keys(LABEL_KEY), eachValue(text(LABEL_VALUE))];
export const PORT: Rule = between(1, 65535);

/** For the name of a Service. Kubernetes has a feature gate that lifts this rule. */
export const STARTS_WITH_LETTER: Rule = (name) => {
  if (/^\d/.test(name.text)) name.refuse("must start with a letter", { verdict: "unknown" });
};

export function portOrName(field: Field): void {
  if (typeof field.value !== "string") return PORT(field);
  if (/^\d+$/.test(field.text)) {
    return field.refuse("is text, so it has to be a port's name", { hint: "Take the quotes off." });
  }
  if (field.isEmpty) field.refuseAsMissing();
  else text(PORT_NAME)(field);
}

/** A number that is not negative, or a percentage of at most `mostPercent`. */
export function countOrPercent(mostPercent: number): Rule {
  return (field) => {
    if (typeof field.value !== "string") return between(0, Infinity)(field);
    if (!/^\d+%$/.test(field.text)) {
      const hint = /^\d+$/.test(field.text) ? "Take the quotes off." : undefined;
      field.refuse('must be a whole number, or a percentage such as "25%"', { hint });
    } else if (parseInt(field.text) > mostPercent) field.refuse(`must be at most ${mostPercent}%`);
  };
}

export function noStepUp(path: Field): void {
  if (path.text.split("/").includes("..")) path.refuse('cannot have ".." in it');
}

export function relativePath(path: Field): void {
  if (path.text.startsWith("/")) path.refuse('cannot start with "/"');
  noStepUp(path);
}

export function absolutePath(path: Field): void {
  if (!path.text.startsWith("/")) path.refuse('must start with "/"');
}

/** What the operators of label and node selectors ask of `values`. */
export const VALUES_OF_OPERATOR: Rule = dependingOn("operator", {
  In: needsWhen("with the operator In", "values"),
  NotIn: needsWhen("with the operator NotIn", "values"),
  Exists: forbids("with the operator Exists", "values"),
  DoesNotExist: forbids("with the operator DoesNotExist", "values"),
});

export const LABEL_SELECTOR: Rules = {
  matchLabels: LABELS,
  matchExpressions: each(needs("key", "operator"), VALUES_OF_OPERATOR, {
    key: QUALIFIED_NAME,
    operator: oneOf("In", "NotIn", "Exists", "DoesNotExist"),
    values: qualified({ since: "1.27" }, each(text(LABEL_VALUE))),
  }),
};

export const NODE_SELECTOR_TERM: Rules = {
  matchExpressions: each(VALUES_OF_OPERATOR, dependingOn("operator", { Gt: oneValue, Lt: oneValue }), {
    key: QUALIFIED_NAME,
  }),
  matchFields: each(oneValue, { key: oneOf("metadata.name"), operator: oneOf("In", "NotIn"), values: each(NAME) }),
};

/** The terms that must hold, as against those that are only preferred. */
export const NODE_SELECTOR: Rules = {
  nodeSelectorTerms: each(NODE_SELECTOR_TERM, {
    matchExpressions: qualified({ since: "1.33" }, each({ values: each(text(LABEL_VALUE)) })),
  }),
};

function oneValue(requirement: Field): void {
  const values = requirement.at("values");
  if (values.items.length !== 1) values.conflictWith(requirement, "must have exactly one item for this operator");
}
