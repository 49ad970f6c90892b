import { runTool, toolPath } from "../../tests/support/tools.ts";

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

const ROUNDS = 3;
const SECONDS_A_ROUND = 0.5;

const quoted = (argv: string[]): string => argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

export function median(numbers: readonly number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** Runs once, which also warms every cache, and returns the output and the time. */
export async function runOnce({ argv: [program, ...args], cwd, env, prepare }: Run): Promise<[string, number]> {
  if (prepare) await new Deno.Command(prepare[0], { args: prepare.slice(1), cwd }).output();
  const started = performance.now();
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd, env: { PATH: toolPath, ...env } })
    .output();
  if (!success) throw new Error(`${program} ${args.join(" ")} failed:\n${new TextDecoder().decode(stderr)}`);
  return [new TextDecoder().decode(stdout), performance.now() - started];
}

/** Times some commands in alternating rounds, so that a change in the machine's mood reaches them all. */
export async function timeSideBySide(runs: Run[], roughMs: number[]): Promise<Timing[]> {
  const results = runs.map(() => ({ times: [] as number[], bytes: [] as number[] }));
  const file = await Deno.makeTempFile();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { argv, cwd, env, prepare }] of runs.entries()) {
      // One run is enough for a peer that takes many seconds.
      if (round > 0 && roughMs[index] > 10_000) continue;
      const count = Math.ceil(SECONDS_A_ROUND * 1000 / roughMs[index]);
      const options = ["-N", "--output=pipe", `--runs=${count}`, `--export-json=${file}`];
      await runTool("hyperfine", [...options, ...prepare ? [`--prepare=${quoted(prepare)}`] : [], quoted(argv)], {
        cwd,
        env,
      });
      const [{ times, memory_usage_byte: bytes }] = JSON.parse(await Deno.readTextFile(file)).results;
      results[index].times.push(...times);
      results[index].bytes.push(...bytes);
    }
  }
  await Deno.remove(file);
  return results.map(({ times, bytes }) => ({
    medianMs: median(times) * 1000,
    peakBytes: Math.max(...bytes),
  }));
}
