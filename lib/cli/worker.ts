import type { Summariser } from "../fleet/render.ts";
import { type AnyTask, serve } from "../workers/serve.ts";

/** Every task that is shared out among the cores, by its name. Each loads only when it is used. */
const TASKS: Record<string, () => Promise<AnyTask>> = {
  async generate() {
    const { childTask } = await import("../controllers/application_generator/children.ts");
    return childTask((await import("../render/controllers.ts")).manager);
  },
  inputs: async () => (await import("../fleet/results.ts")).INPUTS_TASK,
  result: async () => loadMemberTask((await import("../fleet/render.ts")).ALL_OBJECTS),
  outcome: async () => loadMemberTask((await import("../fleet/render.ts")).OUTCOME_ONLY),
  images: async () => loadMemberTask((await import("../inspect/images.ts")).IMAGES),
  check: async () => loadMemberTask((await import("../check/application_findings.ts")).APPLICATION_FINDINGS),
  export: async () => loadMemberTask((await import("../export/export.ts")).MANIFESTS_TEXT),
};

async function loadMemberTask<Facts, Summary>(summariser: Summariser<Facts, Summary>): Promise<AnyTask> {
  return (await import("../fleet/render.ts")).memberTask(summariser);
}

/** What this program does on a worker thread. */
export function workerMain(): void {
  serve((name) => TASKS[name]());
}
