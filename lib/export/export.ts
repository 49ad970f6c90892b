import { SKIP_MARKER } from "../argocd/application_source.ts";
import { failIfAny, type Fault } from "../base/fault.ts";
import { mainSource, type Member, type Renderable } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import { describeNotPreviewed, describeUnexplored } from "../fleet/not_previewed.ts";
import type { Preview } from "../fleet/preview.ts";
import { concernsWalk, type Summariser } from "../fleet/render.ts";
import type { RootConfig } from "../fleet/root_config.ts";
import { renderWholeFleet, requireNoFaults } from "../fleet/whole_fleet.ts";
import { emitStream } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { childOf } from "../repository/paths.ts";
import type { ExportDraft, ExportedFile } from "./draft.ts";
import { applicationRewriter, isExported, type Published, rootApplicationFor } from "./published.ts";

export interface ExportOptions {
  published: Published | undefined;
  includeSecrets: boolean;
}

/** The text of a member's file, in pieces. It is undefined for one that holds Applications, which may be rewritten. */
export const MANIFESTS_TEXT: Summariser<void, string[] | undefined> = {
  name: "export",
  factsOf: () => {},
  summarise: (result) => concernsWalk(result) ? undefined : [...emitStream(result.resources)],
  retain: () => [],
};

/** One root's part of an export. */
interface Export extends ExportOptions {
  draft: ExportDraft;
  /** The folder of this root, within the export. */
  dir: string;
  /** Every path in the draft that was written while the fleet was being rendered, and that no member has taken yet. */
  earlyPaths: Set<string>;
  /** What is wrong with the text of the files. */
  faults: Fault[];
}

/** Renders a fleet, and adds a file to the draft for each selected member. It fails with the faults of them all. */
export async function exportFleet(
  preview: Preview,
  config: RootConfig,
  draft: ExportDraft,
  options: ExportOptions,
): Promise<void> {
  const job: Export = { ...options, draft, dir: config.name ?? ".", earlyPaths: new Set(), faults: [] };
  const { fleet, rendered } = await renderWholeFleet(
    preview,
    config,
    MANIFESTS_TEXT,
    (text, it) => writeEarly(job, it, text),
  );
  requireNoFaults(fleet, rendered, preview.selection);
  failIfAny(rendered.flatMap(unfetchedReleases));
  for (const sentence of [...describeNotPreviewed(rendered), ...describeUnexplored(fleet)]) {
    preview.session.log.info(`nyl: ${sentence}`);
  }
  if (!options.includeSecrets) failIfAny(rendered.flatMap(secretFaults));

  const folderOf = folderNamer(fleet.members, job.dir);
  const { published } = options;
  const rewrite = published && applicationRewriter(rendered, folderOf, published);
  const placed = rendered.filter(isExported).map((it) => ({ it, path: fileIn(folderOf(it.member)) }));
  for (const { it, path } of placed) if (it.kept === path) job.earlyPaths.delete(path);
  const misplaced = new Map(Array.from(job.earlyPaths, (path) => [path, draft.withdraw(path)]));
  for (const { it, path } of placed.filter(({ it, path }) => it.kept !== path)) {
    const pieces = (): IteratorObject<string> => emitStream(rewrite ? it.resources.map(rewrite) : it.resources);
    draft.add(path, misplaced.get(it.kept ?? "") ?? fileOf(job, it, pieces));
  }
  failIfAny(job.faults);

  const application = published && rootApplicationFor(fleet, folderOf, published);
  if (application) {
    draft.add(childOf(job.dir, "_application.yaml"), { pieces: () => [emitYaml(application)], secret: false });
  }
}

/**
 * Writes a file as soon as its text is made, so that the text need not stay in memory, and returns its path. The first
 * of a name takes the plain folder. A namesake waits in a folder that no Application can be named like.
 */
function writeEarly(job: Export, rendered: Rendered, text: string[] | undefined): string | undefined {
  if (text === undefined || !isExported(rendered)) return undefined;
  const plain = fileIn(childOf(job.dir, asFolderName(rendered.member.name)));
  const path = job.draft.has(plain) ? fileIn(childOf(job.dir, `_${job.earlyPaths.size}`)) : plain;
  job.draft.add(path, fileOf(job, rendered, () => text.values()));
  job.earlyPaths.add(path);
  return path;
}

function fileOf(job: Export, rendered: Rendered<Renderable>, pieces: () => IteratorObject<string>): ExportedFile {
  if (job.published && pieces().some((it) => it.includes(SKIP_MARKER))) {
    const message = `Argo CD would ignore all that this renders, since it holds "${SKIP_MARKER}"`;
    job.faults.push({ file: mainSource(rendered.member).inputs.path, message });
  }
  return { pieces, secret: rendered.secretFiles.length > 0 };
}

/** A preview goes on without a release whose server cannot be asked. An export would then lose that release's objects. */
function unfetchedReleases({ bySource }: Rendered): Fault[] {
  return bySource.flatMap(({ kind, path, notPreviewed }) =>
    kind === "nyl" && notPreviewed ? [{ file: path, message: `cannot be exported: ${notPreviewed}` }] : []
  );
}

/** What stands in the way of an export without `--include-secrets`. */
function secretFaults({ member, secretFiles }: Rendered): Fault[] {
  if (member.kind === "set") return [];
  const { path } = mainSource(member).inputs;
  const hint = "Pass --include-secrets to write them in clear.";
  return secretFiles.map((file) => ({ file: path, message: `it reads secrets from ${file}`, hint }));
}

function fileIn(folder: string): string {
  return `${folder}/manifests.yaml`;
}

/** Makes the function that gives each member's folder. Names hold no underscore, so namesakes differ in what follows one. */
function folderNamer(members: readonly Member[], dir: string): (member: Member) => string {
  const namesakes = Map.groupBy(members, ({ name }) => name);
  return (member) => {
    if (member.kind === "root" || namesakes.get(member.name)?.length === 1) {
      return childOf(dir, asFolderName(member.name));
    }
    const steps = `${member.parent.cluster.name}/${member.namespace || "argocd"}/${member.name}`.split("/");
    return childOf(dir, asFolderName(steps.reverse().join("_")));
  };
}

function asFolderName(name: string): string {
  return name.replace(/^\.|[^\w.-]/g, "-");
}
