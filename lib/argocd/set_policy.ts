// What the ApplicationSet controller may do to the Applications that a set has made.

import { textAt } from "../base/data.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { type Installation, isOn } from "./installation.ts";
import { SETTING } from "./setting_keys.ts";

export interface SetPolicy {
  /** `sync`, `create-only`, `create-update` or `create-delete`. */
  name: string;
  updates: boolean;
  deletes: boolean;
}

/** A controller that has a policy holds every set to it, unless it lets sets override that. */
export function policyOfSet(set: KubeObject, installation: Installation | undefined): SetPolicy {
  const ofController = installation?.settings[SETTING.setPolicy]?.value;
  const isOverrideSet = Boolean(installation?.settings[SETTING.setPolicyOverride]?.value);
  const mayOverride = installation && isOverrideSet ? isOn(installation, SETTING.setPolicyOverride) : !ofController;
  const own = mayOverride ? textAt(set, ["spec", "syncPolicy", "applicationsSync"]) : undefined;
  const name = own || ofController || "sync";
  return {
    name,
    updates: name !== "create-only" && name !== "create-delete",
    deletes: name !== "create-only" && name !== "create-update",
  };
}
