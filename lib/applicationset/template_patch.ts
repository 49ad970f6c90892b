import { type ApplicationFields, applicationFields } from "../argocd/application_fields.ts";
import { formatField, isMapping, type Mapping, own, put } from "../base/data.ts";
import { fail, Failure, faultsOf } from "../base/fault.ts";
import { readYaml } from "./read_yaml.ts";
import { unsupported } from "./unsupported.ts";

/** Applies a `templatePatch` whose parameters are filled in. It cannot change the project. */
export function patched(application: ApplicationFields, text: string): ApplicationFields {
  let patch: unknown;
  try {
    patch = readYaml(text) ?? {};
    applicationFields(patch);
  } catch (error) {
    throw new Failure(faultsOf(error).map((it) => ({ ...it, message: `in what templatePatch gives, ${it.message}` })));
  }
  const { metadata, spec } = applicationFields(strategicMerge(application, patch as Mapping, []));
  return { metadata, spec: { ...spec, project: application.spec.project } };
}

/** Kubernetes' strategic merge: mappings merge, null removes, and every list but the finalizers is replaced. */
function strategicMerge(original: Mapping, { $patch: directive, ...patch }: Mapping, path: string[]): Mapping {
  if (directive === "replace") return patch;
  if (directive === "delete") return {};
  if (directive !== undefined) fail(`templatePatch has the unknown directive $patch: ${directive}`);
  const result = { ...original };
  for (const [key, value] of Object.entries(patch)) {
    if (/^\$(retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/.test(key)) {
      unsupported(`nyl does not apply the directive ${key} of a templatePatch`);
    }
    const [present, field] = [own(original, key), [...path, key]];
    const bothNest = (isMapping(present) && isMapping(value)) || (Array.isArray(present) && Array.isArray(value));
    if (bothNest && path.at(-1) === "valuesObject") {
      fail(`both the template and templatePatch set ${formatField(field)}`, {
        hint: "Argo CD cannot merge a mapping or list within valuesObject. Set it in only one of them.",
      });
    }
    if (value === null) delete result[key];
    else if (bothNest && isMapping(value)) put(result, key, strategicMerge(present as Mapping, value, field));
    else if (bothNest && key === "finalizers") result[key] = [...new Set([value, present].flat())];
    else put(result, key, withoutNulls(value));
  }
  return result;
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).filter(([, it]) => it !== null).map(([k, it]) => [k, withoutNulls(it)]),
  );
}
