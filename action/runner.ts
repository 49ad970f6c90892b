// What GitHub's runner tells the action, and how the action answers.

/** What started the workflow. Other events, such as a push, have neither field. */
export interface Event {
  pull_request?: PullRequest;
  /** A pull request that is in the merge queue. */
  merge_group?: { base_sha: string; base_ref: string };
}

export interface PullRequest {
  number: number;
  base: { ref: string; repo: { full_name: string } };
  /** `repo` is null once a fork has been deleted. */
  head: { sha: string; repo: { full_name: string } | null };
}

export interface Finished {
  status: number;
  stdout: string;
  stderr: string;
}

/** A variable without the blanks around it; empty if it is not set. */
export function variable(name: string): string {
  return Deno.env.get(name)?.trim() ?? "";
}

export function event(): Event {
  return JSON.parse(Deno.readTextFileSync(variable("GITHUB_EVENT_PATH")));
}

/** Runs a step's work, which says whether the step passes. An error becomes an annotation. */
export async function runStep(work: () => Promise<boolean>): Promise<void> {
  try {
    Deno.exitCode = await work() ? 0 : 1;
  } catch (error) {
    annotate("error", error instanceof Error ? error.message : String(error));
    Deno.exitCode = 1;
  }
}

export function setOutput(name: string, value: string): void {
  Deno.writeTextFileSync(variable("GITHUB_OUTPUT"), `${name}=${value}\n`, { append: true });
}

/** Runs a program with no shell, and without the action's inputs, among which is the token. */
export async function run(program: string, args: string[]): Promise<Finished> {
  const env = Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => !name.startsWith("INPUT_")));
  const { code, stdout, stderr } = await new Deno.Command(program, { args, env, clearEnv: true }).output();
  return { status: code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

export function annotate(severity: "error" | "warning", message: string): void {
  console.log(`::${severity}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

/** Logs text that a pull request had a say in. The runner would otherwise obey a line such as `::add-mask::x`. */
export function logAsText(text: string): void {
  if (text === "") return;
  const resume = crypto.randomUUID();
  console.log(`::stop-commands::${resume}\n${text.trimEnd()}\n::${resume}::`);
}

export function addToJobSummary(markdown: string): void {
  Deno.writeTextFileSync(variable("GITHUB_STEP_SUMMARY"), `${markdown}\n`, { append: true });
}
