// A source's job is first made without Argo CD's settings and without a chosen helm. Its inputs then say whether it
// depends on those. Only such a source gets a second job that has them, so a change of either leaves all others alone.

import { concernEverySource, type SourceSettings } from "../argocd/source_settings.ts";
import { emitJson } from "../manifest/emit.ts";
import { isMeantForNyl } from "../manifest/nyl_api.ts";
import type { Inputs } from "../project/inputs.ts";
import type { RenderJob } from "../render/job.ts";
import type { Source } from "./member.ts";

/** What a job may be given beyond its source. `settings` is undefined until a walk has found them. */
export interface Extras {
  settings: SourceSettings | undefined;
  helm: string | undefined;
}

/** The job with those of the extras that it depends on. It is the same job if there are none. */
export function withExtras({ job, inputs }: Pick<Source, "job" | "inputs">, { settings, helm }: Extras): RenderJob {
  const getsSettings = settings !== undefined && (job.argoCd !== undefined || dependsOn(settings, inputs));
  const getsHelm = helm !== undefined && mayRunHelm(inputs);
  if (!getsSettings && !getsHelm) return job;
  return { ...job, ...getsSettings && { argoCd: settings }, ...getsHelm && { helm } };
}

/** Whether a source's job has these very settings, or has none and needs none. */
export function hasSettings({ job: { argoCd }, inputs }: Source, settings: SourceSettings): boolean {
  return argoCd ? emitJson(argoCd) === emitJson(settings) : !dependsOn(settings, inputs);
}

function dependsOn(settings: SourceSettings, { readsSettings, kind }: Inputs): boolean {
  return readsSettings === true || (kind !== "nyl" && concernEverySource(settings));
}

/** Any of nyl's kinds may lead to a chart. */
export function mayRunHelm({ kind, mayHaveCharts, nyl }: Inputs): boolean {
  return kind === "helm" || mayHaveCharts === true || (nyl?.resources ?? []).some((it) => isMeantForNyl(it.object));
}
