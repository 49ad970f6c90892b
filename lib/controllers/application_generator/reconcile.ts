import { fail, formatPlace, mapAllAsync } from "../../base/fault.ts";
import type { Work } from "../../manager/controller.ts";
import { atField, placeOf, type Resource, validateResource } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { givesSecretAway } from "../../secrets/faults.ts";
import { textsOf } from "../../secrets/texts.ts";
import { compileNameTemplate } from "./name_template.ts";
import { compilePolicy } from "./override_policy.ts";
import { generatorSchema } from "./schema.ts";
import { generateFromSource, type Generator } from "./source.ts";

export async function generateApplications(resource: Resource, work: Work): Promise<Resource[]> {
  refuseSecretValues(resource, work.context);
  const generator = compileGenerator(resource);
  const { source, sources } = generator.spec;
  const applications = await mapAllAsync(
    sources ?? [source!],
    (it) => generateFromSource(generator, it, work),
    (it) => placeOf(resource, sources ? ["spec", "sources", sources.indexOf(it)] : ["spec", "source"]),
  );
  return applications.flat();
}

function compileGenerator(resource: Resource): Generator {
  const { metadata, spec } = validateResource(generatorSchema, resource);
  const name = metadata?.name ?? undefined;
  const template = spec.applicationNameTemplate ?? "{{ .release.name }}";
  return {
    name,
    label: name ?? formatPlace(placeOf(resource)),
    spec,
    nameOf: atField(resource, ["spec", "applicationNameTemplate"], () => compileNameTemplate(template, name)),
    policy: atField(resource, ["spec", "releaseCustomization"], () => compilePolicy(spec.releaseCustomization)),
  };
}

function refuseSecretValues({ object }: Resource, { secretTracker }: Context): void {
  if (!textsOf(object).some(([, text]) => givesSecretAway(text, secretTracker))) return;
  fail("the generator holds a secret, which anyone who can see its Applications could read");
}
