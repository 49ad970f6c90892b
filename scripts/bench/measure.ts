import { runTool } from "../../tests/support/tools.ts";

/** One whole process to time. */
export interface Run {
  argv: string[];
  cwd: string;
  env?: Record<string, string>;
  /** A command to run, untimed, before each run. */
  prepare?: string[];
}

export interface Timing {
  medianMs: number;
  /** The largest resident size of any one process. */
  peakBytes: number;
}

/** The seconds and the memory of each of some runs, as hyperfine exports them. */
interface Samples {
  times: number[];
  memory_usage_byte: number[];
}

export interface FirstRun {
  run: Run;
  output: string;
  samples: Samples;
}

const ROUNDS = 3;
const SECONDS_A_ROUND = 0.5;
/** A command that takes longer than this is not run again. */
const LONG_SECONDS = 10;

const quoted = (argv: string[]): string => argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

export function median(numbers: readonly number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

async function sample({ argv, cwd, env, prepare }: Run, count: number, output: string): Promise<Samples> {
  const options = ["-N", "--style=none", `--output=${output}`, `--runs=${count}`, "--export-json=-"];
  const args = [...options, ...prepare ? [`--prepare=${quoted(prepare)}`] : [], quoted(argv)];
  return JSON.parse(await runTool("hyperfine", args, { cwd, env })).results[0];
}

/** Runs a command once, which also warms every cache, and keeps what it prints. */
export async function runOnce(run: Run): Promise<FirstRun> {
  const file = await Deno.makeTempFile();
  try {
    const samples = await sample(run, 1, file);
    return { run, samples, output: await Deno.readTextFile(file) };
  } finally {
    await Deno.remove(file);
  }
}

/** Times some commands in alternating rounds, so that a change in the machine's load reaches them all. */
export async function timeSideBySide(firstRuns: FirstRun[]): Promise<Timing[]> {
  const results = firstRuns.map(({ samples }) => samples.times[0] > LONG_SECONDS ? [samples] : []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { run, samples: { times: [seconds] } }] of firstRuns.entries()) {
      if (seconds <= LONG_SECONDS) results[index].push(await sample(run, Math.ceil(SECONDS_A_ROUND / seconds), "pipe"));
    }
  }
  return results.map((rounds) => ({
    medianMs: median(rounds.flatMap(({ times }) => times)) * 1000,
    peakBytes: Math.max(...rounds.flatMap((it) => it.memory_usage_byte)),
  }));
}
