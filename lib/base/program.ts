import { type AsyncProgram, host, type Program, type ProgramResult } from "../host/mod.ts";
import { stopping } from "./cleanup.ts";
import { concurrencyLimit } from "./concurrency.ts";
import { codeOf, fail, Failure } from "./fault.ts";
import { decodeOutput } from "./text.ts";

export interface Run extends Omit<AsyncProgram, "signal"> {
  timeoutSeconds?: number;
  /** What to do if the time runs out. */
  timeoutHint?: string;
}

/** A program or a server did not answer in its time. */
export class TimedOut extends Failure {}

const whenFree = concurrencyLimit(() => Math.max(2, host.cores()));

/** The programs that are running or waiting for their turn. */
let unfinished = 0;

/** Runs a program from PATH to its end. Calls past one for each core (and never fewer than two) wait their turn. */
export function runProgram(run: Run): Promise<ProgramResult> {
  unfinished++;
  return whenFree(() => runNow(run)).finally(() => unfinished--);
}

/** How many cores have no program to run. */
export function idleCores(): number {
  return Math.max(0, host.cores() - unfinished);
}

async function runNow(run: Run): Promise<ProgramResult> {
  const timeout = run.timeoutSeconds === undefined
    ? undefined
    : AbortSignal.timeout(Math.ceil(run.timeoutSeconds * 1000));
  try {
    return await host.run({ ...run, signal: AbortSignal.any(timeout ? [timeout, stopping()] : [stopping()]) });
  } catch (error) {
    if (timeout?.aborted) {
      const message = `${run.program} gave no answer within ${run.timeoutSeconds} s`;
      throw new TimedOut([{ message, hint: run.timeoutHint }]);
    }
    return explain(error, run.program);
  }
}

export function runProgramSync(command: Program): ProgramResult {
  try {
    return host.runSync(command);
  } catch (error) {
    return explain(error, command.program);
  }
}

/** What a program printed if it succeeded. Otherwise a fault: "cannot `action`", then the program's own words. */
export function outputOf(result: ProgramResult, action: string): string {
  if (!result.success) fail(`cannot ${action}:\n${decodeOutput(result.stderr).trim()}`);
  return decodeOutput(result.stdout);
}

function explain(error: unknown, program: string): never {
  if (codeOf(error) !== "ENOENT") throw error;
  refuseMissingProgram(program);
}

/** `release` is what to install, where that says more than the program's name. */
export function refuseMissingProgram(program: string, release: string = program): never {
  fail(`the program "${program}" is needed but is not on PATH`, { hint: `Install ${release}.` });
}
