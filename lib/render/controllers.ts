import { applicationGenerator } from "../controllers/application_generator/controller.ts";
import { component } from "../controllers/component/controller.ts";
import { helmChart } from "../controllers/helm_chart/controller.ts";
import { kustomization } from "../controllers/kustomization/controller.ts";
import { kyvernoPolicy } from "../controllers/kyverno_policy/controller.ts";
import { objectReferences } from "../controllers/object_references/controller.ts";
import { remoteManifest } from "../controllers/remote_manifest/controller.ts";
import { createManager, type Manager } from "../manager/manager.ts";

/** Every controller. A new kind is a new folder under controllers/ and a line here. */
export const manager: Manager = createManager([
  applicationGenerator,
  helmChart,
  kustomization,
  remoteManifest,
  kyvernoPolicy,
  component,
  objectReferences,
]);
