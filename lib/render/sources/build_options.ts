import { SETTING } from "../../argocd/setting_keys.ts";
import { failIfAny, type Fault } from "../../base/fault.ts";
import { ENABLE_HELM, type KustomizationFolder, NO_LOAD_RESTRICTIONS } from "../../kustomize/folder.ts";
import { runsAsFunction } from "../../kustomize/ksops.ts";
import { placeOf, type Resource } from "../../manifest/resource.ts";
import type { SourceRequest } from "./source.ts";

const ENABLE_PLUGINS = "--enable-alpha-plugins";
const ENABLE_EXEC = "--enable-exec";

const SPELLINGS = {
  [ENABLE_HELM]: /--enable[-_]helm(?!=false)/,
  [NO_LOAD_RESTRICTIONS]: /--load[-_]restrictor[=\s]+(LoadRestrictionsNone|none)\b/,
  [ENABLE_PLUGINS]: /--enable[-_]alpha[-_]plugins(?!=false)/,
  [ENABLE_EXEC]: /--enable[-_]exec(?!=false)/,
};

/** An option, and the reason why it is needed. */
type Need = [keyof typeof SPELLINGS, Fault];

const HINT = `Add that to ${SETTING.kustomizeBuildOptions} in argocd-cm. If the fleet does not deploy argocd-cm, ` +
  "repeat the setting under [argocd.settings] in nyl.toml.";

/** Fails, as Argo CD would, if a kustomization needs an option of `kustomize build` that Argo CD is not given. */
export function requireBuildOptions({ needs, ksops }: KustomizationFolder, { settings, wrapper }: SourceRequest): void {
  if (needs.size + ksops.length === 0) return;
  const { kustomizeBuildOptions: configured, hasConfigMap } = settings();
  if (configured === undefined) return;
  // KSOPS takes an image of its own, so an Argo CD that has it was set up for it, even where nyl does not see how.
  const forKsops = hasConfigMap ? new Map(ksops.flatMap(({ generator }) => needsOfKsops(generator))) : [];
  const lacking = [...needs, ...forKsops].filter(([option]) => !SPELLINGS[option].test(configured));
  const hint = wrapper ? `Add that to the options of the plugin ${wrapper.plugin}.` : HINT;
  failIfAny(lacking.map(([option, reason]) => (
    { ...reason, message: `${reason.message}, which Argo CD allows only with ${option}`, hint }
  )));
}

function needsOfKsops(generator: Resource): Need[] {
  const reason = { ...placeOf(generator), message: "KSOPS is a plugin" };
  return runsAsFunction(generator) ? [[ENABLE_PLUGINS, reason], [ENABLE_EXEC, reason]] : [[ENABLE_PLUGINS, reason]];
}
