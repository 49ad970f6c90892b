import { PLUGIN_CONFIG } from "../argocd/plugin.ts";
import { emitForArgoCd } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { pluginInvocation, withWatchedFiles } from "../project/invocation.ts";
import { render } from "../render/render.ts";
import { type Command, UsageError } from "./command.ts";
import { print } from "./output.ts";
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
    const invocation = await withWatchedFiles(session, pluginInvocation(session));
    const { resources } = await render(session, withProfileFlag(call, invocation));
    print(emitForArgoCd(resources));
  },
};
