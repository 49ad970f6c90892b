import { own } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import type { Selector } from "./schema.ts";

export function selectsAll({ matchLabels, matchExpressions }: Selector): boolean {
  return Object.keys(matchLabels).length + matchExpressions.length === 0;
}

/** A Kubernetes label selector as a test. */
export function matcherOf({ matchLabels, matchExpressions }: Selector): (labels: Record<string, string>) => boolean {
  const expressions = [
    ...Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In", values: [value] })),
    ...matchExpressions,
  ];
  const tests = expressions.map(({ key, operator, values }) => {
    if (!OPERATORS.includes(operator)) fail(`"${operator}" is not an operator`, { hint: suggest(operator, OPERATORS) });
    const takesValues = operator === "In" || operator === "NotIn";
    if (takesValues !== values.length > 0) fail(`${operator} ${takesValues ? "needs" : "takes no"} values`);
    const [wanted, allowed] = [operator === "In" || operator === "Exists", new Set<unknown>(values)];
    return (labels: object) => (takesValues ? allowed.has(own(labels, key)) : Object.hasOwn(labels, key)) === wanted;
  });
  return (labels) => tests.every((test) => test(labels));
}

const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"];
