import { fail, type Place } from "../base/fault.ts";
import { NYL_API } from "../manifest/nyl_api.ts";
import { KUSTOMIZATION_NAMES } from "../manifest/text_heuristics.ts";
import { nameOf } from "../repository/paths.ts";

export const KUSTOMIZE_GROUP = "kustomize.config.k8s.io";

/** Kustomize's own file need not have an apiVersion. A file of that name may also hold a resource of Flux or of nyl. */
export function isKustomizeFile(path: string, text: string): boolean {
  return KUSTOMIZATION_NAMES.includes(nameOf(path)) &&
    (/^apiVersion:\W*([\w.]+)/m.exec(text)?.[1] ?? KUSTOMIZE_GROUP) === KUSTOMIZE_GROUP;
}

export function refuseKustomizeFile(place: Place): never {
  fail("is an input of Kustomize, not a resource to deploy", {
    ...place,
    hint: `Leave it out of spec.include. To build it, add a Kustomization of ${NYL_API} whose spec.path is its folder.`,
  });
}
