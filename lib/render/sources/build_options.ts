import { SETTING } from "../../argocd/setting_keys.ts";
import { failIfAny } from "../../base/fault.ts";
import {
  type BuildOption,
  ENABLE_HELM,
  type KustomizationFolder,
  NO_LOAD_RESTRICTIONS,
} from "../../kustomize/folder.ts";
import type { SourceRequest } from "./source.ts";

const SPELLINGS: Record<BuildOption, RegExp> = {
  [ENABLE_HELM]: /--enable[-_]helm(?!=false)/,
  [NO_LOAD_RESTRICTIONS]: /--load[-_]restrictor[=\s]+(LoadRestrictionsNone|none)\b/,
};

const HINT = `Add that to ${SETTING.kustomizeBuildOptions} in argocd-cm. If the fleet does not deploy argocd-cm, ` +
  "repeat the setting under [argocd.settings] in nyl.toml.";

/** Fails, as Argo CD would, if a kustomization needs an option of `kustomize build` that Argo CD is not given. */
export function requireBuildOptions(needs: KustomizationFolder["needs"], { settings, wrapper }: SourceRequest): void {
  const configured = needs.size > 0 ? settings().kustomizeBuildOptions : undefined;
  if (configured === undefined) return;
  const lacking = [...needs].filter(([option]) => !SPELLINGS[option].test(configured));
  const hint = wrapper ? `Add that to the options of the plugin ${wrapper.plugin}.` : HINT;
  failIfAny(lacking.map(([option, reason]) => (
    { ...reason, message: `${reason.message}, which Argo CD allows only with ${option}`, hint }
  )));
}
