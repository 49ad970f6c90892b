import { emitList, emitStream } from "../manifest/emit.ts";
import { withWatchedFiles } from "../project/invocation.ts";
import { filterKinds } from "../render/kind_filter.ts";
import { render } from "../render/render.ts";
import type { Command } from "./command.ts";
import { print } from "./output.ts";
import { invocationFor, KIND_FLAGS, kindFilterFor, RENDER_FLAGS, sessionFor } from "./render_flags.ts";

export const command: Command = {
  summary: "Print the Kubernetes manifests that a file stands for",
  operands: "FILE",
  description:
    "Generators become Applications, charts become their resources, and the rest passes through in order.\n" +
    "Nothing is printed unless everything succeeded. FILE may be - for standard input.",
  flags: {
    output: { short: "o", choices: ["yaml", "json"], help: "The format; json is one v1 List" },
    ...KIND_FLAGS,
    ...RENDER_FLAGS,
  },
  examples: [
    "nyl render bootstrap/apps.yaml",
    "nyl render apps/web/release.yaml -p production --only-kind Deployment",
    "nyl render - -o json < release.yaml",
  ],
  async run(call) {
    const [session, filter] = [sessionFor(call), kindFilterFor(call)];
    const invocation = await withWatchedFiles(session, invocationFor(call, session));
    const all = (await render(session, invocation)).resources;
    const resources = filterKinds(all, filter);
    call.log.progress("");
    if (resources.length === 0 && all.length > 0) call.log.info("nyl: the kind filter leaves no resource");
    print(call.text("output") === "json" ? emitList(resources) : emitStream(resources));
  },
};
