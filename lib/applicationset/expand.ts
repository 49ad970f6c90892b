import { valueAt } from "../base/data.ts";
import { fail, failIfAny, type Fault, faultsOf } from "../base/fault.ts";
import { validate } from "../base/schema.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import { applicationMaker } from "./application.ts";
import { Budget } from "./budget.ts";
import { Generation, kindsOf, type Surroundings } from "./generators/generate.ts";
import { applicationSetSchema } from "./schema.ts";
import { Substitution } from "./substitution.ts";
import { Unsupported } from "./unsupported.ts";

export { unsupported } from "./unsupported.ts";

export interface Expansion {
  applications: KubeObject[];
  /** Why some generators give Applications that nyl cannot know. Those of the set's other generators still count. */
  unknowable: string[];
  /** A sentence for each clusters generator that found no cluster. */
  withoutClusters: string[];
  /** The kinds of generator that took samples in place of a server's answer. */
  sampled?: string[];
}

/** The Applications that Argo CD's controller makes of an ApplicationSet. Where it would report an error, this fails. */
export async function expandApplicationSet(set: Resource, surroundings: Surroundings): Promise<Expansion> {
  const { spec } = validate(applicationSetSchema, set.object, (path) => placeOf(set, path));
  const substitution = new Substitution(set, spec, new Budget(), surroundings.installation.version?.value);
  const applications = new Map<string | undefined, KubeObject>();
  const [unknowable, withoutClusters] = [new Set<string>(), new Set<string>()];
  const sampled = new Set<string>();
  const faults: Fault[] = [];

  for (const [index, generator] of spec.generators.entries()) {
    const path = ["spec", "generators", index];
    try {
      for (const kind of kindsOf(generator)) {
        const generation = new Generation(surroundings, substitution);
        const generated = await generation.run(generator, kind, path);
        for (const field of generation.generatorsWithoutClusters()) {
          withoutClusters.add(`${field} finds no cluster among the Secrets of the fleet or of --clusters`);
        }
        for (const kind of generation.sampled) sampled.add(kind);
        if (generated.length === 0) continue;
        const ownTemplate = { value: valueAt(generator, [kind, "template"]), path: [...path, kind, "template"] };
        for (const application of generated.map(applicationMaker(set, spec, ownTemplate, substitution))) {
          const name = metadataText(application, "name");
          if (applications.has(name)) refuseSecond(name, set);
          applications.set(name, application);
        }
      }
    } catch (error) {
      if (error instanceof Unsupported) unknowable.add(error.message);
      else faults.push(...faultsOf(error, placeOf(set, path)));
    }
  }
  failIfAny(faults);
  return {
    applications: [...applications.values()],
    unknowable: [...unknowable],
    withoutClusters: [...withoutClusters],
    ...sampled.size > 0 && { sampled: [...sampled] },
  };
}

function refuseSecond(name: string | undefined, set: Resource): never {
  fail(`the ApplicationSet makes two Applications called "${name}"`, {
    ...placeOf(set, ["spec", "template", "metadata", "name"]),
    hint: "Put a parameter that tells them apart into the name.",
  });
}
