// What can be found in one Application's output without knowing the rest of the fleet.

import { isCrd } from "../../manifest/identity.ts";
import type { Resource } from "../../manifest/resource.ts";
import { isBuiltIn } from "../../schema/built_in.ts";
import type { Summariser } from "../summaries.ts";
import type { Finding } from "./finding.ts";
import { checkBuiltInKinds, type ProjectPlace, projectPlaceOf } from "./schemas.ts";
import { checkSecondRender, type SecondRender, secondRenderOf } from "./second_render.ts";

export interface OwnFindings {
  ofSecondRender: Finding[];
  ofSchemas: Finding[];
}

export const OWN_FINDINGS: Summariser<{ secondRender: SecondRender; project: ProjectPlace }, OwnFindings> = {
  name: "check",
  factsOf: (member) => ({ secondRender: secondRenderOf(member), project: projectPlaceOf(member) }),
  summarise: async (result, { secondRender, project }, renderer) => ({
    ofSecondRender: result.faults.length > 0 ? [] : await checkSecondRender(result, secondRender, renderer),
    ofSchemas: checkBuiltInKinds(result, project, renderer),
  }),
  retain: (resources) => resources.map((it) => isBuiltIn(it.object) && !isCrd(it.object) ? identityOnly(it) : it),
};

/** All that the checks of the whole fleet ask of an object of Kubernetes' own is which it is, and where it is written. */
function identityOnly({ object: { apiVersion, kind, metadata }, document, item }: Resource): Resource {
  const { name, generateName, namespace } = metadata as Record<string, unknown>;
  return { object: { apiVersion, kind, metadata: { name, generateName, namespace } }, document, item };
}
