import { outputOf, runProgram } from "../base/program.ts";
import type { Access } from "../repository/access.ts";
import { oncePerRun } from "../repository/transfer.ts";
import { helmEnvironment, programIdentity } from "./run.ts";

/** Such as `3.19.0`. A program is asked once, and its answer is cached for as long as its file stays the same. */
export async function programVersion(name: "helm" | "kustomize", access: Access): Promise<string> {
  const note = `version of\0${await programIdentity(name, access)}`;
  return access.cache.readNote(note) || oncePerRun(access, note, async () => {
    const program = (name === "helm" && access.helm) || name;
    const cwd = access.cache.workDir();
    const result = await runProgram({ program, args: ["version"], cwd, env: helmEnvironment(access, cwd) });
    const version = /\bv(\d+\.\d+\.\d+)/.exec(outputOf(result, `run ${program}`))?.[1] ?? "of an unknown version";
    access.cache.writeNote(note, version);
    return version;
  });
}
