import { scratchDir } from "../base/cleanup.ts";
import { fail, failIfAny } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { runProgram } from "../base/program.ts";
import { decodeOutput } from "../base/text.ts";
import { contentsOf, digestOf, unpack } from "../helm/chart.ts";
import { helmEnvironment, programIdentity } from "../helm/run.ts";
import { withSelfContainedSchemas } from "../helm/stage.ts";
import { variationIn } from "../helm/variation.ts";
import { host } from "../host/mod.ts";
import type { Access } from "../repository/access.ts";
import { cachedBytes } from "../repository/cached_bytes.ts";
import { writeFiles } from "../repository/files.ts";
import { below, childOf, dirOf, isWithin } from "../repository/paths.ts";
import type { Files } from "../repository/tar.ts";
import type { KustomizationFolder } from "./folder.ts";

/** All that decides what `kustomize build` prints. */
export interface BuildJob {
  /** With nothing left to fetch. */
  folder: Omit<KustomizationFolder, "ksops">;
  /** The arguments of each `kustomize edit` to run first, such as `["set", "namespace", "--", "shop"]`. */
  edits?: string[][];
  /** Further options of `kustomize build`. */
  flags?: string[];
  /** What charts are told about the cluster. It is asked for only if there are any. */
  helmFlags?(): string[];
  /** Set if the files may hold secrets. The output is then not cached, and the copy is not made in the cache's folder. */
  confidential?: boolean;
}

export interface BuildResult {
  text: string;
  /** Whether a chart in it may print something else next time. */
  mayBeRandom: boolean;
}

/** Runs `kustomize build` on a private copy, unless the cache has its output. */
export async function kustomizeBuild(
  { folder, edits = [], flags = [], helmFlags, confidential }: BuildJob,
  access: Access,
): Promise<BuildResult> {
  failIfAny(folder.unsupported);
  const hasCharts = folder.charts.size > 0;
  const { files, mayBeRandom } = hasCharts ? await withConfinedCharts(folder) : { ...folder, mayBeRandom: false };
  const forHelm = (): string[] => [...access.helm ? [`--helm-command=${access.helm}`] : [], ...helmFlags?.() ?? []];
  const commands = [
    ...edits.map((edit) => ["edit", ...edit]),
    ["build", ...[...folder.needs.keys()].sort(), ...flags, ...hasCharts ? forHelm() : []],
  ];
  const programs = [await programIdentity("kustomize", access), hasCharts && await programIdentity("helm", access)];
  const run = (): Promise<Uint8Array> =>
    access.cache.withRoom(() =>
      runKustomize(confidential ? scratchDir() : access.cache.workDir(), { file: folder.file, files }, commands, access)
    );
  const key = JSON.stringify(["kustomize output", programs, digestOf(files), folder.file, commands]);
  return {
    text: decodeOutput(await (mayBeRandom || confidential ? run() : cachedBytes(access.cache, key, run))),
    mayBeRandom,
  };
}

/** Kustomize runs helm itself, so its charts need the same care as those that nyl gives to helm. */
async function withConfinedCharts(folder: BuildJob["folder"]): Promise<{ files: Files; mayBeRandom: boolean }> {
  const files = new Map(folder.files);
  const contents = [...files.values()];
  for (const dir of folder.charts) {
    const inside = files.entries().filter(([path]) => isWithin(path, dir));
    const chart = await unpack(new Map(inside.map(([path, content]) => [below(dir, path), content])));
    for (const [path, content] of await withSelfContainedSchemas(chart) ?? []) files.set(childOf(dir, path), content);
    for (const archive of chart.archives.values()) contents.push(...contentsOf(archive));
  }
  const { random, clock } = variationIn(contents.values().map(decodeOutput));
  return { files, mayBeRandom: random || clock };
}

/**
 * Writes the files to the empty folder `work`, runs each command beside `file`, and removes `work` again. Returns what
 * the last command printed.
 */
async function runKustomize(
  work: string,
  { file, files }: Pick<KustomizationFolder, "file" | "files">,
  commands: string[][],
  access: Access,
): Promise<Uint8Array> {
  access.log.debug("kustomize", `running kustomize build for ${dirOf(file)}`);
  const root = `${work}/repository`;
  // Kustomize tries git on a resource that it cannot read as a file.
  const env = { ...helmEnvironment(access, work), GIT_ALLOW_PROTOCOL: "none" };
  try {
    writeFiles(root, files);
    let output: Uint8Array = new Uint8Array();
    for (const args of commands) {
      const run = {
        program: "kustomize",
        args,
        env,
        cwd: `${root}/${dirOf(file)}`,
        timeoutSeconds: LIMITS.helmSeconds,
      };
      const { success, stdout, stderr } = await runProgram(run);
      if (!success) fail(`kustomize cannot build it:\n${complaintIn(decodeOutput(stderr), root)}`, { file });
      output = stdout;
    }
    return output;
  } finally {
    host.remove(work);
  }
}

/** Kustomize's own words, with the repository's paths, and without its warnings or the usage that it appends. */
function complaintIn(stderr: string, root: string): string {
  return stderr.replaceAll(`${host.realPath(root)}/`, "").replace(/^# Warning: .*\n|^Usage:\n[^]*/gm, "")
    .replace(/accumulating resources: (accumulation err='.*?must resolve to a file': )?/g, "").trim();
}
