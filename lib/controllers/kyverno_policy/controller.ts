import { valueAt } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import type { Controller } from "../../manager/controller.ts";
import { NYL_GROUP } from "../../manifest/nyl_api.ts";
import { placeOf } from "../../manifest/resource.ts";

const ANNOTATION = `${NYL_GROUP}/apply-policy-scope`;
const FIELD = ["metadata", "annotations", ANNOTATION];

/** Refuses a policy that was meant to run while rendering: passed on, it would bind the whole cluster instead. */
export const kyvernoPolicy: Controller = {
  name: "kyverno-policy",
  setup(manager) {
    manager.register({
      handles: (object) =>
        /^(policies\.)?kyverno\.io\//.test(object.apiVersion) && valueAt(object, FIELD) !== undefined,
      dependencies: [],
      reconcile: (resource) =>
        fail("applying a Kyverno policy while rendering is not supported", {
          ...placeOf(resource, FIELD),
          hint: `Remove the annotation ${ANNOTATION} to deploy the policy, or pipe the output to kyverno apply.`,
        }),
    });
  },
};
