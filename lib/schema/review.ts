// What the API server would say to an object. `check` and `plan` come in here.

import { formatField, textAt, valueAt, withValueAt } from "../base/data.ts";
import { groupOf, isKind, scopeAmong } from "../manifest/identity.ts";
import { NAMESPACE_NAME, type TextRule } from "../manifest/names.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";
import { builtInKinds } from "./built_in.ts";
import { definitionOf } from "./custom.ts";
import { type CustomKind, customKindOf, isRatcheted, reviewCustom, reviewCustomUpdate } from "./custom/review.ts";
import { checkFields, type FieldOptions } from "./fields.ts";
import { type Objection, objectionAt } from "./objection.ts";
import type { Request } from "./request.ts";
import { checkRules } from "./rules/mod.ts";
import type { Schema } from "./schema.ts";
import { checkSize } from "./size.ts";
import { nameRuleOf } from "./text_rules.ts";
import { checkUnknownKind } from "./unknown_kind.ts";
import { checkUpdate } from "./updates/mod.ts";
import { mayBeMended } from "./updates/tolerance.ts";

export interface Review {
  objections: Objection[];
  /** False for what may be a custom resource whose CRD is not known. Only its size was judged. */
  hasSchema: boolean;
  /** How many of a CRD's rules could not be evaluated. They never fail. */
  uncheckedRules: number;
}

export interface UpdateReview extends Review {
  /** What `reviewObject` has against the head, and an update may get past all the same. */
  tolerated: Objection[];
}

const builtInScope = scopeAmong([]);

/** What the server has against an object on its own. */
export async function reviewObject(object: KubeObject, request: Request): Promise<Review> {
  const schema = builtInSchemaOf(object);
  if (schema) return { objections: reviewBuiltIn(object, schema, request), hasSchema: true, uncheckedRules: 0 };
  const kind = kindOf(object, request);
  if (!kind) {
    const objection = checkUnknownKind(object, request.definitions, request.capabilities().kubeVersion);
    const objections = objection ? [objection] : checkSize(object, request.mode);
    return { objections, hasSchema: objection !== undefined, uncheckedRules: 0 };
  }
  const options = optionsFor(object, request);
  const hasNamespace = textAt(kind.crd, ["spec", "scope"]) !== "Cluster";
  const { objections, uncheckedRules } = await reviewCustom(object, kind, options);
  const all = [...checkNames(object, hasNamespace, options), ...objections, ...checkSize(object, request.mode)];
  return { objections: oneForEachField(all), hasSchema: true, uncheckedRules };
}

/** What the server has against changing `base` into `head`, beyond what `reviewObject` finds in `head`. */
export async function reviewUpdate(base: KubeObject, head: KubeObject, request: Request): Promise<UpdateReview> {
  const options = optionsFor(head, request);
  const nothing: UpdateReview = { objections: [], tolerated: [], hasSchema: true, uncheckedRules: 0 };
  // We cannot tell what the server's conversion makes of the base.
  if (base.apiVersion !== head.apiVersion) return nothing;
  const schema = builtInSchemaOf(head);
  if (schema) {
    // A base that the server refuses never got into the cluster.
    if (![base, head].every((object) => checkFields(object, schema, [], options).isWellTyped)) return nothing;
    const pair = { path: [], schema, base, head };
    const isMended = (objection: Objection): boolean => mayBeMended(objection, pair, request.mode);
    const objections = checkUpdate(base, head, schema, options)
      .map((it): Objection => isMended(it) ? { ...it, verdict: "doubtful" } : it);
    return { ...nothing, objections, tolerated: reviewBuiltIn(head, schema, request).filter(isMended) };
  }
  const kind = kindOf(head, request);
  if (!kind) return { ...nothing, hasSchema: false };
  const { objections } = await reviewCustom(head, kind, options);
  const tolerated = objections.filter((objection) => isRatcheted(objection, base, head, kind));
  return { ...nothing, ...await reviewCustomUpdate(base, head, kind, options), tolerated };
}

export function builtInSchemaOf({ apiVersion, kind }: KubeObject): Schema | undefined {
  return builtInKinds().get(apiVersion)?.get(kind);
}

/** `reviewObject` for one of Kubernetes' own kinds, which loads nothing and needs no CRD. */
export function reviewBuiltIn(
  object: KubeObject,
  schema: Schema,
  request: Pick<Request, "mode" | "isPlaceholder">,
): Objection[] {
  const options = optionsFor(object, request);
  const hasNamespace = builtInScope(groupOf(object.apiVersion), object.kind) === "namespace";
  const { objections, isWellTyped, overflows } = checkFields(object, schema, [], options);
  // An object that lacks a field may be meant as a part of one that exists, and then its other fields prove nothing.
  const isComplete = isWellTyped && objections.every(({ rule }) => rule !== "missing-field");
  const stored = overflows.reduce(
    (it, { path }) => withValueAt(it, path, Number(valueAt(it, path)) | 0) as KubeObject,
    object,
  );
  const broken = isComplete ? checkRules(stored, options) : [];
  return oneForEachField([
    ...checkNames(object, hasNamespace, options),
    ...objections,
    ...overflows.map((it) =>
      broken.some(({ path }) => formatField(path) === formatField(it.path))
        ? it
        : { ...it, verdict: "doubtful" as const }
    ),
    ...broken,
    ...checkSize(object, request.mode),
  ]);
}

function kindOf(object: KubeObject, { definitions }: Request): CustomKind | undefined {
  const definition = definitionOf(object, definitions);
  return definition && customKindOf(definition, object.apiVersion);
}

function optionsFor(
  object: KubeObject,
  { mode, isPlaceholder = () => false }: Pick<Request, "mode" | "isPlaceholder">,
): FieldOptions {
  return { mode, isPlaceholder, secret: isKind(object, "", "Secret") };
}

/** The server clears the namespace of an object that can have none. */
function checkNames(object: KubeObject, hasNamespace: boolean, options: FieldOptions): Objection[] {
  const check = (key: string, textRule: TextRule): Objection[] => {
    const name = metadataText(object, key);
    return name === undefined ? [] : checkFields(name, { textRule }, ["metadata", key], options).objections;
  };
  return [
    ...check("name", nameRuleOf(groupOf(object.apiVersion), object.kind)),
    ...hasNamespace ? check("namespace", NAMESPACE_NAME) : [],
    ...metadataText(object, "name") === undefined && options.mode !== "replace" ? [NO_NAME] : [],
  ];
}

const NO_NAME = objectionAt(["metadata", "name"], "is missing, and an apply cannot use generateName", {
  rule: "missing-field",
  hint: "Give the object a name, or make it a hook, which Argo CD names.",
});

/** Several rules may find the same slip. The first of the most certain speaks for them. */
function oneForEachField(objections: Objection[]): Objection[] {
  const groups = Map.groupBy(
    objections,
    (it) => it.path.length === 0 || it.rule === "crd-rule" ? it.message : formatField(it.path),
  );
  return [...groups.values()].map((same) => same.find(({ verdict }) => verdict === "refused") ?? same[0]);
}
