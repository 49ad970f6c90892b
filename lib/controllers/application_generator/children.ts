import { once } from "../../base/data.ts";
import { faultsOf } from "../../base/fault.ts";
import { host } from "../../host/mod.ts";
import type { Manager } from "../../manager/manager.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { RepositoryState } from "../../project/session.ts";
import { SHORT_COMMIT } from "../../repository/git/revision.ts";
import { dirOf, isCovered, isWithin } from "../../repository/paths.ts";
import type { Traced } from "../../repository/tree.ts";
import { shareOut } from "../../workers/share_out.ts";
import type { Task } from "../../workers/task.ts";
import { applicationBuilder } from "./application.ts";
import { type Child, type ChildOptions, generateChild } from "./child.ts";
import { compileFields } from "./fields.ts";
import { compilePolicy } from "./override_policy.ts";
import type { GeneratorSource, GeneratorSpec } from "./schema.ts";

/** One source of a generator that has been checked. It is plain data, from which any thread can make the children. */
export interface ChildSettings extends Pick<ChildOptions, "pluginEnv" | "paths" | "listsInputs"> {
  /** The generator's name. */
  name?: string;
  spec: GeneratorSpec;
  source: GeneratorSource;
  remembersChildren: boolean;
}

/** Makes the child of a file. */
export function childTask(manager: Manager): Task<ChildSettings, string, Traced<Child>> {
  return {
    name: "generate",
    prepare({ session, tree }, { name, spec, source, ...settings }) {
      const isShort = SHORT_COMMIT.test(source.targetRevision ?? "");
      const prepareOptions = once(async (): Promise<ChildOptions> => ({
        ...settings,
        session,
        manager,
        fieldsFor: await compileFields(spec, name),
        namespace: spec.destination.namespace,
        policy: compilePolicy(spec.releaseCustomization),
        build: applicationBuilder(spec, source, settings.pluginEnv),
        whyUnannotated: isShort ? "Argo CD cannot compare a short commit with another" : undefined,
      }));
      return async (file) => {
        const options = await prepareOptions();
        return tree.trace((view) => {
          try {
            return generateChild(options, view, file);
          } catch (error) {
            return { events: [], faults: faultsOf(error, { file }) };
          }
        });
      };
    },
  };
}

/** Calls `take` with the child of each file, in order. The state's tree records what the children depend on. */
export function forEachChild(
  state: RepositoryState,
  manager: Manager,
  settings: ChildSettings,
  files: readonly string[],
  take: (file: string, child: Child) => void,
): Promise<void> {
  const { tree } = state;
  const task = childTask(manager);
  const generate = task.prepare(state, settings);
  const key = once(() => `child\0${host.sha256(emitJson(settings))}\0`);
  const recall = (file: string): Traced<Child> | undefined =>
    settings.remembersChildren ? tree.recall(key() + file) : undefined;
  return shareOut(state, files, {
    task,
    shared: settings,
    suitsWorker: (file) => !recall(file),
    requestFor: (file) => file,
    folderOf: dirOf,
    answerHere: (file) => recall(file) ?? generate(file),
    take(file, traced) {
      // Most of what a release reads is in a folder that was searched for it, which already stands for all that.
      const dir = dirOf(file);
      const isNew = (path: string): boolean => path === file || !isWithin(path, dir);
      tree.absorb(isCovered(dir, tree.reads) ? { ...traced, reads: traced.reads.filter(isNew) } : traced);
      // A fault's hint may name files that were not recorded as read.
      if (settings.remembersChildren && !traced.value.faults) tree.keep(key() + file, traced);
      take(file, traced.value);
    },
    progress: (done) => `Read ${done} of ${files.length} files`,
  });
}
