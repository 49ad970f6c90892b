import * as v from "valibot";
import { type ApplicationFields, applicationFields } from "../argocd/application_fields.ts";
import { withoutEmptySections } from "../argocd/source_normalizing.ts";
import { type FieldPath, isMapping, type Mapping, valueAt, withValueAt } from "../base/data.ts";
import { validate } from "../base/schema.ts";
import { labels, objectName } from "../manifest/names.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import { copy, isEmpty, mergeInto } from "./go_template/values.ts";
import type { ApplicationSetSpec } from "./schema.ts";
import type { Fill, Substitution } from "./substitution.ts";
import { patched } from "./template_patch.ts";

const TEMPLATE = ["spec", "template"];
const PATCH = ["spec", "templatePatch"];
const VALUES_OBJECT = ["spec", "source", "helm", "valuesObject"];

/** What the API server would refuse to create. */
const acceptable = v.object({ metadata: v.object({ name: objectName, labels: v.optional(labels) }) });

/** Makes the function that turns parameters into an Application. `generatorTemplate` is where a generator's own stands. */
export function applicationMaker(
  set: Resource,
  spec: ApplicationSetSpec,
  generatorTemplate: { value: unknown; path: FieldPath },
  substitution: Substitution,
): Fill<KubeObject> {
  const read = (value: unknown, at: FieldPath): ApplicationFields =>
    applicationFields(value, (path) => placeOf(set, [...at, ...path]));
  const template = overlay(read(generatorTemplate.value, generatorTemplate.path), read(spec.template, TEMPLATE));
  const fill = substitution.value(template, TEMPLATE);
  const fillPatch = spec.templatePatch ? substitution.text(spec.templatePatch, PATCH) : undefined;
  const namespace = metadataText(set.object, "namespace") ?? set.defaultNamespace;

  return (parameters) => {
    // Without any parameter, Argo CD takes the template as it is, and adds no finalizer either.
    let application = isEmpty(parameters) ? template : applicationFields(fill(parameters));
    if (!isEmpty(parameters) && !spec.syncPolicy.preserveResourcesOnDeletion) {
      application.metadata.finalizers ??= ["resources-finalizer.argocd.argoproj.io"];
    }
    if (fillPatch) {
      const patch = fillPatch(parameters);
      substitution.budget.spendOnText(patch.length);
      application = substitution.at(PATCH, () => patched(application, patch));
    }
    validate(acceptable, application, (path) => placeOf(set, [...TEMPLATE, ...path]));
    const metadata = withValueAt(application.metadata, ["namespace"], namespace);
    return { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata, spec: normalized(application.spec) };
  };
}

/** A generator's template, with the set's filling what it leaves empty. A `valuesObject` is taken whole from one. */
function overlay(own: ApplicationFields, shared: ApplicationFields): ApplicationFields {
  const [merged, values] = [mergeInto(copy(own) as Mapping, shared, false), valueAt(own, VALUES_OBJECT)];
  return applicationFields(values === undefined ? merged : withValueAt(merged, VALUES_OBJECT, values));
}

/** The controller gives an Application the default project, and drops some settings that say nothing. */
function normalized({ syncPolicy, ...spec }: Mapping): Mapping {
  return {
    ...spec,
    ...isMapping(spec.source) && !spec.sources && { source: withoutEmptySections(spec.source) },
    project: spec.project || "default",
    ...!isEmpty(syncPolicy) && { syncPolicy },
  };
}
