import type { Summariser } from "../fleet/summaries.ts";
import { type AnyTask, serve } from "../workers/serve.ts";

/** Every task that is shared out among the cores, by its name. Each loads only when it is used. */
const TASKS: Record<string, () => Promise<AnyTask>> = {
  async generate() {
    const { childTask } = await import("../controllers/application_generator/children.ts");
    return childTask((await import("../render/controllers.ts")).manager);
  },
  inputs: async () => (await import("../fleet/job_tasks.ts")).INPUTS_TASK,
  result: async () => (await import("../fleet/job_tasks.ts")).RESULT_TASK,
  outcome: async () => loadMemberTask((await import("../fleet/summaries.ts")).OUTCOME_ONLY),
  check: async () => loadMemberTask((await import("../fleet/check/own_findings.ts")).OWN_FINDINGS),
  export: async () => loadMemberTask((await import("../fleet/export.ts")).MANIFESTS_TEXT),
};

async function loadMemberTask<Facts, Summary>(summariser: Summariser<Facts, Summary>): Promise<AnyTask> {
  return (await import("../fleet/summaries.ts")).memberTask(summariser);
}

/** What this program does on a worker thread. */
export function workerMain(): void {
  serve((name) => TASKS[name]());
}
