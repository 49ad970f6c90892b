// What the API server would say to an object. `check` and `plan` come in here.

import { formatField, textAt, valueAt, withValueAt } from "../base/data.ts";
import { groupOf, isKind, scopeAmong } from "../manifest/identity.ts";
import { NAMESPACE_NAME, type TextRule } from "../manifest/names.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";
import { builtInSchemaOf, isBuiltIn } from "./built_in.ts";
import { definitionOf } from "./custom.ts";
import { type CustomKind, customKindOf, isRatcheted, reviewCustom, reviewCustomUpdate } from "./custom/review.ts";
import { checkFields, type FieldOptions } from "./fields.ts";
import { type Objection, objectionAt } from "./objection.ts";
import type { Request } from "./request.ts";
import { checkRules } from "./rules/mod.ts";
import { checkSize } from "./size.ts";
import { nameRuleOf } from "./text_rules.ts";
import { checkUnknownKind } from "./unknown_kind.ts";
import { checkUpdate } from "./updates/mod.ts";
import { mayBeMended, withoutEmptied } from "./updates/tolerance.ts";

export interface Review {
  objections: Objection[];
  /** How many of a CRD's rules could not be evaluated. They never fail. */
  uncheckedRules: number;
}

export interface UpdateReview extends Review {
  /** What `reviewObject` has against the head, and an update may get past all the same. */
  tolerated: Objection[];
}

const NOTHING: UpdateReview = { objections: [], tolerated: [], uncheckedRules: 0 };

const NO_NAME = objectionAt(["metadata", "name"], "is missing, and an apply cannot use generateName", {
  rule: "missing-field",
  hint: "Give the object a name, or make it a hook, which Argo CD names.",
});

const PARTIAL_HINT = "The server takes this only as a change to an object that exists already.";

const builtInScope = scopeAmong([]);

/** What the server has against an object on its own. */
export async function reviewObject(object: KubeObject, request: Request): Promise<Review> {
  if (isBuiltIn(object)) return { objections: reviewBuiltIn(object, request), uncheckedRules: 0 };
  const kind = kindOf(object, request);
  if (!kind) {
    const objection = checkUnknownKind(object, request.definitions, request.capabilities().kubeVersion);
    return { objections: objection ? [objection] : checkSize(object, request.mode), uncheckedRules: 0 };
  }
  const options = optionsFor(object, request);
  const hasNamespace = textAt(kind.crd, ["spec", "scope"]) !== "Cluster";
  const { objections, uncheckedRules } = await reviewCustom(object, kind, options);
  const all = [
    ...checkNames(object, hasNamespace, options),
    ...objections,
    ...checkRules(object, options),
    ...checkSize(object, request.mode),
  ];
  return { objections: allowingForParts(oneForEachField(all), object, request), uncheckedRules };
}

/** What the server has against changing `base` into `head`, beyond what `reviewObject` finds in `head`. */
export async function reviewUpdate(base: KubeObject, head: KubeObject, request: Request): Promise<UpdateReview> {
  // We cannot tell what the server's conversion makes of the base.
  if (base.apiVersion !== head.apiVersion) return NOTHING;
  if (isBuiltIn(head)) return reviewBuiltInUpdate(base, head, request);
  const kind = kindOf(head, request);
  if (!kind) return NOTHING;
  const options = optionsFor(head, request);
  const { objections } = await reviewCustom(head, kind, options);
  const tolerated = objections.filter((objection) => isRatcheted(objection, base, head, kind, options));
  return { ...await reviewCustomUpdate(base, head, kind, options), tolerated };
}

/** False for what may well be a custom resource whose CRD is not known. Only the size of that is judged. */
export function hasSchema(object: KubeObject, { definitions, capabilities }: Omit<Request, "mode">): boolean {
  return isBuiltIn(object) || kindOf(object, { definitions }) !== undefined ||
    checkUnknownKind(object, definitions, capabilities().kubeVersion) !== undefined;
}

/** `reviewObject` for one of Kubernetes' own kinds, for which nothing has to be loaded. */
export function reviewBuiltIn(object: KubeObject, request: Request): Objection[] {
  const options = optionsFor(object, request);
  const hasNamespace = builtInScope(groupOf(object.apiVersion), object.kind) === "namespace";
  const { objections, isWellTyped, overflows } = checkFields(object, builtInSchemaOf(object), [], options);
  // An object that lacks a field may be meant as a part of one that exists, and then its other fields prove nothing.
  const isComplete = isWellTyped && objections.every(({ rule }) => rule !== "missing-field");
  const all = [
    ...checkNames(object, hasNamespace, options),
    ...objections,
    ...isComplete ? checkRulesAsStored(object, overflows, options) : overflows,
    ...checkSize(object, request.mode),
  ];
  return allowingForParts(oneForEachField(all), object, request);
}

/** A number that the server cuts down to 32 bits is refused for certain only if what is left of it breaks a rule. */
function checkRulesAsStored(object: KubeObject, overflows: Objection[], options: FieldOptions): Objection[] {
  if (overflows.length === 0) return checkRules(object, options);
  let stored = object;
  for (const { path } of overflows) stored = withValueAt(stored, path, Number(valueAt(object, path)) | 0) as KubeObject;
  const broken = checkRules(stored, options);
  const fields = new Set(broken.map(({ path }) => formatField(path)));
  return [...overflows.map((it) => fields.has(formatField(it.path)) ? it : doubted(it)), ...broken];
}

function reviewBuiltInUpdate(base: KubeObject, head: KubeObject, request: Request): UpdateReview {
  const schema = builtInSchemaOf(head);
  const options = optionsFor(head, request);
  if (![base, head].every((object) => checkFields(object, schema, [], options).isWellTyped)) return NOTHING;
  const isMended = (objection: Objection): boolean =>
    mayBeMended(objection, { path: [], schema, base, head }, request.mode);
  const merged = request.mode === "server-side" ? withoutEmptied(base, head) as KubeObject : head;
  const isComplete = reviewBuiltIn(merged, request).every(({ rule }) => rule !== "missing-field");
  return {
    objections: checkUpdate(base, head, schema, options).map((it) => isMended(it) ? doubted(it) : it),
    tolerated: reviewBuiltIn(head, request).filter((it) => isMended(it) || (isComplete && it.rule === "missing-field")),
    uncheckedRules: 0,
  };
}

function allowingForParts(objections: Objection[], object: KubeObject, request: Request): Objection[] {
  const mayBePartial = request.mayBePartial || (request.mode !== "replace" && onlyResizesClaim(object));
  const isForRest = (it: Objection): boolean =>
    it !== NO_NAME && (it.rule === "missing-field" || it.rule === "crd-rule");
  return objections.map((it) => mayBePartial && isForRest(it) ? { ...doubted(it), hint: PARTIAL_HINT } : it);
}

/** People write this to enlarge a claim that a StatefulSet or an operator made. */
function onlyResizesClaim(object: KubeObject): boolean {
  return isKind(object, "", "PersistentVolumeClaim") && Object.keys(object.spec ?? {}).length === 1 &&
    valueAt(object, ["spec", "resources", "requests", "storage"]) !== undefined;
}

function doubted(objection: Objection): Objection {
  return { ...objection, verdict: "doubtful" };
}

function kindOf(object: KubeObject, { definitions }: Pick<Request, "definitions">): CustomKind | undefined {
  const definition = definitionOf(object, definitions);
  return definition && customKindOf(definition, object.apiVersion);
}

function optionsFor(
  object: KubeObject,
  { mode, isPlaceholder = () => false, placeholdersAreUntyped }: Request,
): FieldOptions {
  return { mode, isPlaceholder, placeholdersAreUntyped, secret: isKind(object, "", "Secret") };
}

/** The server clears the namespace of an object that can have none. */
function checkNames(object: KubeObject, hasNamespace: boolean, options: FieldOptions): Objection[] {
  const check = (key: string, textRule: TextRule): Objection[] => {
    const name = metadataText(object, key);
    if (name === undefined || textRule.pattern.test(name)) return [];
    return checkFields(name, { textRule }, ["metadata", key], options).objections;
  };
  return [
    ...check("name", nameRuleOf(groupOf(object.apiVersion), object.kind)),
    ...hasNamespace ? check("namespace", NAMESPACE_NAME) : [],
    ...metadataText(object, "name") === undefined && options.mode !== "replace" ? [NO_NAME] : [],
  ];
}

/** Several rules may find the same slip. The first of the most certain speaks for them. */
function oneForEachField(objections: Objection[]): Objection[] {
  if (objections.length < 2) return objections;
  const slipOf = ({ path, rule, message }: Objection): string =>
    path.length === 0 || rule === "crd-rule" ? message : formatField(path);
  return [...Map.groupBy(objections, slipOf).values()]
    .map((same) => same.find(({ verdict }) => verdict === "refused") ?? same[0]);
}
