import { PLUGIN_ENV } from "../../argocd/plugin.ts";
import type { Fault } from "../../base/fault.ts";
import { escapingLink } from "../../controllers/application_generator/declare.ts";
import { ANNOTATION_FIELD, readsFromGit } from "../../fleet/transfer.ts";
import { repositoryOf } from "../../render/run_job.ts";
import { isWithin } from "../../repository/paths.ts";
import type { ApplicationSubject, Rule } from "../rule.ts";
import { secondRenderOf } from "../second_render.ts";

/** An Application does not render from what Argo CD would send and the sidecar would read from Git. */
export const notSent: Rule<"application"> = {
  name: "not-sent",
  severity: "error",
  scope: "application",
  async find(subject) {
    const second = await secondRenderOf(subject);
    const inAnnotation = await transferFault(subject);
    return [
      ...second?.isNarrowed ? second.faults : [],
      ...inAnnotation ? [{ ...inAnnotation, applicationField: ANNOTATION_FIELD }] : [],
    ];
  },
};

/** What keeps the sidecar from seeing the files that the annotation watches. */
async function transferFault({ facts, renderer, annotations, sent }: ApplicationSubject): Promise<Fault | undefined> {
  if (facts.pluginSource === undefined) return undefined;
  const job = renderer.jobs[facts.pluginSource];
  const annotation = annotations[facts.pluginSource];
  if (!annotation) return undefined;

  const link = escapingLink((await repositoryOf(job, renderer)).view(), sent);
  if (link) {
    return {
      message: `Argo CD would refuse to send "${sent}", because the symbolic link ${link} leads out of it`,
      hint: "Remove the link, or add its target to the annotation, with no space in front.",
    };
  }
  if (readsFromGit(job) || annotation.entries().every((entry) => isWithin(entry, sent))) return undefined;
  return {
    message: `${facts.name} has watch-only entries, but would be sent only "${sent}" and read nothing from Git`,
    hint: `Copy the annotation into the plugin variable ${PLUGIN_ENV.inputs}.`,
  };
}
