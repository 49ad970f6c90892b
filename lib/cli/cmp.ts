import { PLUGIN_CONFIG } from "../argocd/plugin.ts";
import { faultsOf } from "../base/fault.ts";
import { emitForArgoCd } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { pluginInvocation, withWatchedFiles } from "../project/invocation.ts";
import type { Session } from "../project/session.ts";
import { render } from "../render/render.ts";
import { isInSidecar } from "../repository/access.ts";
import { traffic } from "../repository/traffic.ts";
import { type Command, UsageError } from "./command.ts";
import { print, printFaults } from "./output.ts";
import { RENDER_FLAGS, sessionFor, withProfileFlag } from "./render_flags.ts";

export const command: Command = {
  summary: "Run as Argo CD's plugin, or print the plugin's configuration",
  operands: "[config]",
  description: "Argo CD runs nyl cmp in an Application's folder; NYL_CMP_TEMPLATE_INPUT names the file to render.",
  flags: RENDER_FLAGS,
  examples: ["nyl cmp config > /home/argocd/cmp-server/config/plugin.yaml"],
  async run(call) {
    const [operand] = call.operands;
    if (operand === "config") return print(emitYaml(PLUGIN_CONFIG));
    if (operand !== undefined) throw new UsageError(`expected "config" or nothing, not "${operand}"`);
    const session = sessionFor(call);
    try {
      const invocation = await withWatchedFiles(session, pluginInvocation(session));
      const { resources } = await render(session, withProfileFlag(call, invocation));
      print(emitForArgoCd(resources));
      logRender(session, "rendered", resources.length);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      // Argo CD shows all of standard error as the Application's error, so the cause comes first.
      printFaults(faultsOf(error), session.log);
      logRender(session, "failed", 0);
      return 1;
    }
  },
};

/** One line of `key=value` for the sidecar's log. */
function logRender({ env, log }: Session, result: "rendered" | "failed", objects: number): void {
  if (!isInSidecar(env)) return;
  const fields = {
    application: env.ARGOCD_APP_NAME,
    commit: env.ARGOCD_APP_REVISION ?? "",
    result,
    duration_ms: Math.round(performance.now()),
    objects,
    bytes_fetched: traffic.bytesFetched,
    cache_hits: traffic.cacheHits,
  };
  log.info(Object.entries(fields).map(([key, value]) => `${key}=${value}`).join(" "));
}
