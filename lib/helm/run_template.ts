import { LIMITS } from "../base/limits.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import type { Access } from "../repository/access.ts";
import { digestOf } from "./chart.ts";
import type { FileArgument, Printed, TemplateJob } from "./job.ts";
import { runHelm } from "./run.ts";
import type { Staged } from "./stage.ts";

/** The arguments of `helm template`. `values` is YAML, and goes through standard input, since it may hold secrets. */
type Arguments = Pick<TemplateJob, "name" | "flags" | "files"> & { values: string };

export async function runTemplate(given: Arguments, { cwd, path, bytes }: Staged, access: Access): Promise<Printed> {
  const { name, files = [], values } = given;
  for (const file of files) {
    // Another release's helm may be reading the same file.
    if (!host.lstat(`${cwd}/${pathOf(file)}`)) host.writeFile(`${cwd}/${pathOf(file)}`, file.content);
  }
  const { success, stdout, stderr } = await runHelm(access, {
    args: ["template", ...flagsOf(given), "--values=-", "--", name, path],
    cwd,
    stdin: values,
    inputBytes: files.reduce((sum, { content }) => sum + content.length, bytes + values.length),
    timeoutSeconds: LIMITS.helmSeconds,
  });
  if (success) return { text: decodeOutput(stdout) };
  const message = decodeOutput(stderr).replaceAll(path, "the chart").replace(/^Use --debug flag.*/m, "").trim();
  return { complaint: files.reduce((text, file) => text.replaceAll(pathOf(file), () => file.name), message) };
}

/** A job's flags, and then one for each of its files. */
export function flagsOf({ flags, files = [] }: Pick<TemplateJob, "flags" | "files">): string[] {
  return [...flags, ...files.map((file) => file.flag + pathOf(file))];
}

/** Where a file stands beside the staged chart. Its name is its digest, so the arguments say all that it holds. */
function pathOf({ content }: FileArgument): string {
  return `file-${digestOf(content)}`;
}
