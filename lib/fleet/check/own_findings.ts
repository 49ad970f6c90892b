// What can be found in one Application's output without knowing the rest of the fleet.

import { documentAt } from "../../manifest/document.ts";
import { isCrd } from "../../manifest/identity.ts";
import { placeOf, type Resource } from "../../manifest/resource.ts";
import { isBuiltIn } from "../../schema/built_in.ts";
import type { Summariser } from "../summaries.ts";
import type { Finding } from "./finding.ts";
import {
  type AnnotationFacts,
  annotationFactsOf,
  type AnnotationFindings,
  checkPathAnnotation,
} from "./path_annotation.ts";
import { checkBuiltInKinds, type ProjectPlace, projectPlaceOf } from "./schemas.ts";
import { checkSecondRender, type SecondRenderFacts, secondRenderFactsOf } from "./second_render.ts";

export interface OwnFindings {
  ofSecondRender: Finding[];
  ofSchemas: Finding[];
  ofAnnotation?: AnnotationFindings;
}

interface Facts {
  secondRender: SecondRenderFacts;
  project: ProjectPlace;
  annotation: AnnotationFacts;
}

/** The summary is undefined for a member in which nothing is found, as in nearly all. */
export const OWN_FINDINGS: Summariser<Facts, OwnFindings | undefined> = {
  name: "check",
  factsOf: (member) => (
    {
      secondRender: secondRenderFactsOf(member),
      project: projectPlaceOf(member),
      annotation: annotationFactsOf(member),
    }
  ),
  async summarise(result, { secondRender, project, annotation }, renderer) {
    if (result.faults.length > 0) return undefined;
    const ofSecondRender = await checkSecondRender(result, secondRender, renderer);
    const ofSchemas = checkBuiltInKinds(result, project, renderer);
    const ofAnnotation = await checkPathAnnotation(result, annotation, renderer);
    const isClean = ofSecondRender.length + ofSchemas.length === 0 && !ofAnnotation;
    return isClean ? undefined : { ofSecondRender, ofSchemas, ofAnnotation };
  },
  retain: (resources) => resources.map((it) => isBuiltIn(it.object) && !isCrd(it.object) ? identityOnly(it) : it),
};

/** All that the checks of the whole fleet ask of an object of Kubernetes' own is which it is, and where it is written. */
function identityOnly(resource: Resource): Resource {
  const { object: { apiVersion, kind, metadata }, document, item, origin } = resource;
  const { name, generateName, namespace } = metadata as Record<string, unknown>;
  const object = { apiVersion, kind, metadata: { name, generateName, namespace } };
  // Finding a line in a template's output takes another render, so that is left until a line is asked for.
  if (document.source.lineMap && origin === undefined) return { object, document, item };
  return { object, document: documentAt(placeOf(resource)) };
}
