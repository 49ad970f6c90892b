import type { Fault } from "../../base/fault.ts";
import { plural } from "../../base/text.ts";
import { eventsOf } from "../../fleet/fleet.ts";
import { type Application, mainSource } from "../../fleet/member.ts";
import type { Preview } from "../../fleet/preview.ts";
import { pathAnnotationOf } from "../../fleet/transfer.ts";
import { repositoryOf } from "../../render/run_job.ts";
import { commonDir, dirOf } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Rule } from "../rule.ts";

/** "Far more" than an Application's own folder is both this many times its files and this many files more. */
const FAR_MORE = { times: 10, files: 20 };

/** Argo CD sends the sidecar far more for an Application than its own folder. Each cause is named once. */
export const wideTransfer: Rule<"fleet"> = {
  name: "wide-transfer",
  severity: "warning",
  scope: "fleet",
  async find({ preview, fleet, rendered }) {
    const events = eventsOf(fleet).filter((event) => event.type === "annotation");
    const shortfalls = new Map(events.map(({ application, shortfall }) => [application, shortfall]));
    const transfers: WideTransfer[] = [];
    for (const { member, faults } of rendered) {
      if (member.kind !== "application" || faults.length > 0 || !rendersRelease(member)) continue;
      const transfer = await wideTransferOf(preview, member, shortfalls.get(member.name));
      if (transfer) transfers.push(transfer);
    }
    return [...Map.groupBy(transfers, ({ cause, hint }) => cause + hint).values()].map(faultOfCause);
  },
};

interface WideTransfer {
  name: string;
  file: string;
  cause: string;
  hint: string;
  /** The folder that is sent. */
  sent: string;
  filesSent: number;
  filesOfItsOwn: number;
}

/** A generator does not count, since it reads its children's files by nature. */
function rendersRelease(application: Application): boolean {
  const { nyl } = mainSource(application).inputs;
  return nyl !== undefined && !nyl.resources.some(({ object }) => object.kind === "ApplicationGenerator");
}

/** `shortfall` is what kept a generator from writing the annotation that it was asked for. */
async function wideTransferOf(
  preview: Preview,
  application: Application,
  shortfall: string | undefined,
): Promise<WideTransfer | undefined> {
  const { job, inputs: { path: file } } = mainSource(application);
  const annotation = pathAnnotationOf(application, job);
  const dir = annotation?.dir ?? dirOf(file);
  const sent = annotation?.sent() ?? ".";
  if (sent === dir) return undefined;
  const entries = annotation?.entries() ?? [];
  if (entries.length === 0 && shortfall === undefined) return undefined;

  const tree = await repositoryOf(job, preview);
  const filesOfItsOwn = countFiles(tree, dir);
  const filesSent = countFiles(tree, sent);
  if (filesSent < filesOfItsOwn * FAR_MORE.times || filesSent < filesOfItsOwn + FAR_MORE.files) return undefined;

  const transfer = { name: application.name, file, sent, filesSent, filesOfItsOwn };
  if (shortfall !== undefined) return { ...transfer, cause: "Argo CD sends", hint: `It gets ${shortfall}.` };
  const culprits = entries.filter((entry) => commonDir(dir, [entry]) === sent);
  const culprit = culprits.find((entry) => tree.view().kind(entry)) ?? culprits[0];
  return { ...transfer, cause: `"${culprit}" makes Argo CD send`, hint: "Use manifestGeneratePaths: inline." };
}

function countFiles(tree: Tree, dir: string): number {
  return tree.view().remember(`file count\0${dir}`, (view) => filesBelow(view, dir).length);
}

function faultOfCause([first, ...others]: WideTransfer[]): Fault {
  const { name, file, cause, hint, sent, filesSent, filesOfItsOwn } = first;
  const more = others.length > 0 ? ` and ${plural(others.length, "more Application")}` : "";
  const what = sent === "." ? "the whole repository" : `"${sent}"`;
  const message = `${cause} ${what} for ${name}${more}: ${filesSent} files, where its own folder has ${filesOfItsOwn}`;
  return { file, message, hint };
}
