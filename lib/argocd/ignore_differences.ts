// An Application's `spec.ignoreDifferences`, and argocd-cm, name the fields that Argo CD leaves out when it compares.

import { cached, type FieldPath, isMapping, listAt, textAt, valueAt } from "../base/data.ts";
import { type Identity, isKind } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { segmentMatcher } from "../repository/glob.ts";
import { type Installation, parsedOrNothing, parsedSetting } from "./installation.ts";
import { IGNORED_DIFFERENCES_PREFIX, SETTING } from "./setting_keys.ts";

/** `maybe` is for a jq expression that takes more than paths and `select` to evaluate. */
export type Ignored = "yes" | "no" | "maybe";

/** An Application's own rules, and the `shared` ones of its Argo CD. */
export function ignoreRulesOf(application: KubeObject | undefined, shared: unknown[] = []): unknown[] {
  return [...listAt(application, ["spec", "ignoreDifferences"]), ...shared];
}

const known = new WeakMap<Installation, unknown[]>();

/** The rules of argocd-cm, which hold for every Application, in the form that an Application's own have. */
export function sharedIgnoreRules(installation: Installation): unknown[] {
  return cached(known, installation, () => rulesOfInstallation(installation));
}

function rulesOfInstallation(installation: Installation): unknown[] {
  const customizations = parsedSetting(installation, SETTING.customizations);
  const inOneKey = Object.entries(isMapping(customizations) ? customizations : {})
    .map(([kind, it]) => ruleFor(kind, parsedOrNothing(textAt(it, ["ignoreDifferences"]) ?? "")));
  const inOwnKeys = Object.keys(installation.settings).filter((key) => key.startsWith(IGNORED_DIFFERENCES_PREFIX))
    .map((key) => ruleFor(key.slice(IGNORED_DIFFERENCES_PREFIX.length), parsedSetting(installation, key)));
  return [...inOneKey, ...inOwnKeys];
}

/** `kinds` is `apps/Deployment` or `apps_Deployment`, a kind of the core group, or `all`. */
function ruleFor(kinds: string, fields: unknown): unknown {
  const [kind, group = ""] = (kinds === "all" ? "*/*" : kinds).split(/[/_]/).reverse();
  return { ...isMapping(fields) && fields, group, kind };
}

/** Whether an Application's rules make Argo CD ignore a field of one of its objects. */
export function isIgnored(allRules: unknown[], object: KubeObject, identity: Identity, field: FieldPath): Ignored {
  const rules = allRules.filter((rule) => appliesTo(rule, identity));
  const texts = (key: string): string[] => rules.flatMap((rule) => listAt(rule, [key])).map(String);
  const paths = [
    ...texts("jsonPointers").filter((pointer) => pointer.startsWith("/")).map((pointer) => [pointerPath(pointer)]),
    ...texts("jqPathExpressions").map((expression) => jqPaths(expression, object)),
  ];
  // The cluster stores a Secret's stringData under data.
  const spellings = isKind(object, "", "Secret") && field[0] === "stringData"
    ? [field, field.with(0, "data")]
    : [field];
  const covers = (path: FieldPath): boolean =>
    spellings.some((spelling) => path.every((step, index) => String(step) === String(spelling[index])));
  return paths.some((it) => it?.some(covers)) ? "yes" : paths.includes(undefined) ? "maybe" : "no";
}

function appliesTo(rule: unknown, identity: Identity): boolean {
  const written = (key: keyof Identity): string => textAt(rule, [key]) ?? "";
  return (["group", "kind"] as const).every((key) => segmentMatcher(written(key))(identity[key])) &&
    (["name", "namespace"] as const).every((key) => ["", identity[key]].includes(written(key)));
}

/** `/data/a~1b` is the key `a/b` in `data`. */
function pointerPath(pointer: string): FieldPath {
  return pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

const STEP = new RegExp(
  [
    String.raw`\.(?<word>[A-Za-z_]\w*)`,
    String.raw`\.?\["(?<bracketed>[^"\\]*)"\]`,
    String.raw`\."(?<quoted>[^"\\]*)"`,
    String.raw`\.?\[(?<index>\d*)\]`,
    String.raw`select\(\s*(?<subject>(?:\.[A-Za-z_]\w*)+)\s*==\s*"(?<wanted>[^"\\]*)"\s*\)`,
    String.raw`[\s|?]+`,
  ].join("|"),
  "gy",
);

/**
 * The paths in `object` that a jq expression such as `.spec.env[] | select(.name == "KEY").value` leads to. Undefined
 * for an expression that uses more of jq than this one does.
 */
function jqPaths(expression: string, object: KubeObject): FieldPath[] | undefined {
  const steps = [...expression.matchAll(STEP)];
  if (steps.length === 0 || steps.map(([text]) => text).join("") !== expression) return undefined;
  return steps.reduce((paths: FieldPath[], { groups }) => {
    const { word, bracketed, quoted, index, subject, wanted } = groups!;
    const key = word ?? bracketed ?? quoted ?? (index ? Number(index) : undefined);
    if (key !== undefined) return paths.map((path) => [...path, key]);
    if (subject) return paths.filter((path) => valueAt(object, [...path, ...subject.split(".").slice(1)]) === wanted);
    return index === "" ? paths.flatMap((path) => stepsInto(valueAt(object, path)).map((it) => [...path, it])) : paths;
  }, [[]]);
}

function stepsInto(value: unknown): FieldPath {
  return Array.isArray(value) ? [...value.keys()] : Object.keys(value ?? {});
}
