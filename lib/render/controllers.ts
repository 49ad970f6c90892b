import { applicationGenerator } from "../controllers/application_generator/controller.ts";
import { objectReferences } from "../controllers/object_references/controller.ts";
import { createManager, type Manager } from "../manager/manager.ts";

/** Every controller. A new kind is a new folder under controllers/ and a line here. */
export const manager: Manager = createManager([
  applicationGenerator,
  objectReferences,
]);
