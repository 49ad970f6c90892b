// Holds a custom resource to its CRD.

import { isDeepStrictEqual } from "node:util";
import { cached, type FieldPath, isMapping, own, valueAt, withValueAt } from "../../base/data.ts";
import type { KubeObject } from "../../manifest/resource.ts";
import { type Definition, servedVersions } from "../custom.ts";
import { checkFields, type FieldOptions, type FieldReview, holdsPlaceholder } from "../fields.ts";
import type { Objection } from "../objection.ts";
import type { Schema } from "../schema.ts";
import type { RuleReview } from "./cel_rules.ts";
import { withDefaults } from "./defaults.ts";
import { schemaOfVersion } from "./schema.ts";

/** One version of a custom kind. */
export interface CustomKind extends Definition {
  schema: Schema;
  hasDefaults: boolean;
  hasRules: boolean;
  /** Whether the server ignores a status that comes with the object. */
  ignoresStatus: boolean;
}

const WEBHOOK_HINT = "A mutating webhook is called for this kind, and may put that right.";

const kinds = new WeakMap<Definition, Map<string, CustomKind | undefined>>();

/** Undefined if the CRD does not serve the API version. */
export function customKindOf(definition: Definition, apiVersion: string): CustomKind | undefined {
  return cached(cached(kinds, definition, () => new Map()), apiVersion, () => readKind(definition, apiVersion));
}

function readKind(definition: Definition, apiVersion: string): CustomKind | undefined {
  const version = servedVersions(definition.crd).get(apiVersion);
  if (version === undefined) return undefined;
  return {
    ...definition,
    schema: schemaOfVersion(version),
    hasDefaults: hasKey(version, "default"),
    hasRules: hasKey(version, "x-kubernetes-validations"),
    ignoresStatus: isMapping(valueAt(version, ["subresources", "status"])),
  };
}

function hasKey(value: unknown, key: string): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.hasOwn(value, key) || Object.values(value).some((it) => hasKey(it, key));
}

export async function reviewCustom(object: KubeObject, kind: CustomKind, options: FieldOptions): Promise<RuleReview> {
  const value = validatedPart(object, kind, options);
  const schema = kind.ignoresStatus ? withoutStatus(kind.schema) : kind.schema;
  const { objections, isWellTyped } = await checkWithPatterns(value, schema, options);
  // The server evaluates no rule for an object that lacks a field either.
  const isComplete = isWellTyped && objections.every(({ rule }) => rule !== "missing-field");
  const rules = isComplete ? await reviewRules(kind, options, value) : { objections: [], uncheckedRules: 0 };
  const all = [...objections, ...rules.objections];
  return { ...rules, objections: all.map((it) => allowingForNewerCrd(allowingForWebhooks(it, kind), kind)) };
}

/** The rules that read `oldSelf`. Both objects are in the kind's version. */
export async function reviewCustomUpdate(
  base: KubeObject,
  head: KubeObject,
  kind: CustomKind,
  options: FieldOptions,
): Promise<RuleReview> {
  const [baseValue, headValue] = [base, head].map((object) => validatedPart(object, kind, options));
  const review = await reviewRules(kind, options, headValue, baseValue);
  const objections = review.objections.map((objection) => {
    // A value that Git gives on both sides is not a webhook's.
    const isInGit = [base, head].every((object) => typeof (valueAt(object, objection.path) ?? {}) !== "object");
    return isInGit ? objection : allowingForWebhooks(objection, kind);
  });
  return { ...review, objections };
}

/** Whether the server passes over an objection in an update, because the value that is at fault stays as it was. */
export function isRatcheted(
  objection: Objection,
  base: KubeObject,
  head: KubeObject,
  kind: CustomKind,
  options: FieldOptions,
): boolean {
  const { rule, path } = objection;
  if (rule === "unknown-field" || rule === "too-large") return false;
  let baseValue = validatedPart(base, kind, options);
  let headValue = validatedPart(head, kind, options);
  let schema: Schema | undefined = kind.schema;
  const way: FieldPath = rule === "missing-field" || rule === "repeated-item" ? path.slice(0, -1) : path;
  for (const step of way) {
    const keys: readonly string[] = schema?.listKeys ?? [];
    // The items of a list without keys count as unchanged only all together.
    if (typeof step === "number" && keys.length === 0) break;
    const item = valueAt(headValue, [step]);
    baseValue = Array.isArray(baseValue)
      ? baseValue.find((it) => keys.every((key) => own(it, key) === own(item, key)))
      : valueAt(baseValue, [step]);
    headValue = item;
    schema = typeof step === "number" ? schema?.items : schema?.fields?.get(step) ?? schema?.otherFields;
  }
  return isDeepStrictEqual(baseValue, headValue);
}

function validatedPart(
  object: KubeObject,
  { schema, hasDefaults, ignoresStatus }: CustomKind,
  { mode }: FieldOptions,
): unknown {
  const value = hasDefaults ? withDefaults(object, schema, mode) : object;
  return ignoresStatus ? withValueAt(value, ["status"], undefined) : value;
}

/** Most objects have no text with a pattern, and are spared the loading of the engine. */
async function checkWithPatterns(value: unknown, schema: Schema, options: FieldOptions): Promise<FieldReview> {
  let needsEngine = false;
  const review = checkFields(value, schema, [], { ...options, matches: () => needsEngine = true });
  if (!needsEngine) return review;
  return checkFields(value, schema, [], { ...options, matches: (await import("./patterns.ts")).matches });
}

function withoutStatus(schema: Schema): Schema {
  return { ...schema, required: schema.required?.filter((name) => name !== "status") };
}

async function reviewRules(
  kind: CustomKind,
  options: FieldOptions,
  head: unknown,
  base?: unknown,
): Promise<RuleReview> {
  if (!kind.hasRules) return { objections: [], uncheckedRules: 0 };
  const { objections, uncheckedRules } = (await import("./cel_rules.ts")).checkRules(kind.schema, head, base);
  const judged = objections.filter(({ path }) => !holdsPlaceholder(valueAt(head, path), options));
  return { objections: judged, uncheckedRules: uncheckedRules + objections.length - judged.length };
}

/** Webhooks commonly fill in what is absent, which can satisfy a required field or a rule. */
function allowingForWebhooks(objection: Objection, { isMutated }: CustomKind): Objection {
  const mayBeFilledIn = ["missing-field", "crd-rule", "immutable-field"].includes(objection.rule);
  return isMutated && mayBeFilledIn ? { ...objection, verdict: "doubtful", hint: WEBHOOK_HINT } : objection;
}

function allowingForNewerCrd(objection: Objection, { isBundled }: CustomKind): Objection {
  return isBundled && objection.rule === "unknown-field" ? { ...objection, verdict: "doubtful" } : objection;
}
