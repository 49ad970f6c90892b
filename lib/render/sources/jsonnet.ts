// The .jsonnet files of a directory source. Argo CD has go-jsonnet built in; nyl runs the `jsonnet` program on PATH.

import { sourceFolder } from "../../argocd/application_source.ts";
import { fail, Failure, mapAll } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { outputOf, runProgram } from "../../base/program.ts";
import { decodeOutput } from "../../base/text.ts";
import { digestOf } from "../../helm/chart.ts";
import { host, type ProgramResult } from "../../host/mod.ts";
import { emitJson } from "../../manifest/emit.ts";
import { readOutputOf } from "../../manifest/output.ts";
import { parseYaml } from "../../manifest/parse_yaml.ts";
import type { Resource } from "../../manifest/resource.ts";
import type { Access } from "../../repository/access.ts";
import { cachedBytes } from "../../repository/cached_bytes.ts";
import { writeFiles } from "../../repository/files.ts";
import { dirOf, resolvePath } from "../../repository/paths.ts";
import type { Files } from "../../repository/tar.ts";
import { oncePerRun } from "../../repository/transfer.ts";
import { importedFiles } from "./jsonnet_imports.ts";
import { fieldsOf, NotPreviewable, type SourceRequest } from "./source.ts";
import { commitOf, type Expand, expanderFor, recordRevision } from "./variables.ts";

/** All that decides what one file evaluates to. */
interface Evaluation {
  file: string;
  /** The file itself, and all that it can import. */
  files: Files;
  /** The source's folder, and then its `libs`. */
  libraries: string[];
  /** The options that set its external variables and top-level arguments. */
  variables: string[];
}

/** What the standard library has gained between Jsonnet 0.17 and the 0.21 that Argo CD has. */
const NEWER_FUNCTIONS = ("all any atan2 avg contains deg2rad equalsIgnoreCase flattenDeepArray get hypot isDecimal " +
  "isEmpty isEven isInteger isOdd log10 log2 maxArray minArray objectKeysValues objectKeysValuesAll objectRemoveKey " +
  "parseYaml pi rad2deg remove removeAt round sha1 sha256 sha3 sha512 splitLimitR sum trim xnor xor").split(" ");

/** The text of everything that a file's objects can be made of. */
export function jsonnetTexts(request: SourceRequest, file: string): string[] {
  recordRevision(request);
  const { files, variables } = evaluationOf(request, file, expanderFor(request));
  return [...files.values().map(decodeOutput), ...variables];
}

export async function evaluateJsonnet(request: SourceRequest, file: string): Promise<Resource[]> {
  const { session } = request;
  const evaluation = evaluationOf(request, file, expanderFor(request, await commitOf(request)));
  const program = await describeProgram(session, file);
  const key = JSON.stringify(["jsonnet output", program, { ...evaluation, files: digestOf(evaluation.files) }]);
  const json = await cachedBytes(
    session.cache,
    key,
    () => session.cache.withRoom(() => run(evaluation, program, session)),
  );

  const { value } = parseYaml(decodeOutput(json));
  const objects = (Array.isArray(value) ? value : [value]).filter((it) => it !== null);
  return mapAll(objects, (object) => readOutputOf({ name: "the Jsonnet file", file }, emitJson(object))).flat();
}

function evaluationOf({ source, tree }: SourceRequest, file: string, expand: Expand): Evaluation {
  const { extVars, tlas, libs } = fieldsOf(source).directory.jsonnet;
  const dir = sourceFolder(source);
  const libraries = [dir, ...libs.map((lib) => resolvePath(".", lib.replace(/^\/+/, "")))];
  const given = [...extVars.map((it) => ({ ...it, kind: "ext" })), ...tlas.map((it) => ({ ...it, kind: "tla" }))]
    .map((it) => ({ ...it, value: expand(it.value) }));
  const odd = given.find(({ name }) => name === "" || name.includes("="));
  if (odd) throw new NotPreviewable([{ message: `jsonnet takes no variable called "${odd.name}"` }]);

  const content = tree.bytes(file);
  const code = given.filter((it) => it.code).map(({ name, value }) => ({
    file: `the variable ${name}`,
    dir,
    text: value,
  }));
  const imported = importedFiles(tree, [{ file, dir: dirOf(file), text: decodeOutput(content) }, ...code], libraries);
  return {
    file,
    files: imported.set(file, content),
    libraries,
    variables: given.flatMap((
      { kind, code, name, value },
    ) => [`--${kind}-${code ? "code" : "str"}`, `${name}=${value}`]),
  };
}

async function run(evaluation: Evaluation, program: JsonnetProgram, access: Access): Promise<Uint8Array> {
  const { file, files, libraries, variables } = evaluation;
  const root = access.cache.workDir();
  try {
    writeFiles(root, files);
    for (const dir of libraries) host.makeDir(`${root}/${dir}`);
    const args = [...libraries.flatMap((dir) => ["--jpath", `${root}/${dir}`]), ...variables, `${root}/${file}`];
    const { success, stdout, stderr } = await runJsonnet(args, access, `${root}/${libraries[0]}`);
    if (success) return stdout;
    refuseOlderProgram(evaluation, program);
    fail(`jsonnet cannot evaluate it:\n${decodeOutput(stderr).replaceAll(`${root}/`, "").trim()}`, { file });
  } finally {
    host.remove(root);
  }
}

/** A failure is no fault of the source if it uses something that Argo CD's Jsonnet has, and this one lacks. */
function refuseOlderProgram({ file, files }: Evaluation, { version, functions }: JsonnetProgram): void {
  const texts = [...files.values().map(decodeOutput)];
  const lacking = NEWER_FUNCTIONS.filter((name) => !functions.includes(name)).map((name) => `std.${name}`);
  // importbin came with the same release as std.all.
  const used = [...lacking, ...functions.includes("all") ? [] : ["importbin"]]
    .find((name) => texts.some((text) => new RegExp(`\\b${RegExp.escape(name)}\\b`).test(text)));
  if (used === undefined) return;
  const hint = "Put go-jsonnet 0.21 or later on PATH.";
  throw new NotPreviewable([{ file, message: `uses ${used}, which is not in ${version}`, hint }]);
}

interface JsonnetProgram {
  version: string;
  /** The names in its standard library. */
  functions: string[];
}

async function describeProgram(access: Access, file: string): Promise<JsonnetProgram> {
  const ask = async (...args: string[]): Promise<string> => outputOf(await runJsonnet(args, access), "run jsonnet");
  try {
    return await oncePerRun(access, "jsonnet identity", async () => ({
      version: (await ask("--version")).trim(),
      functions: JSON.parse(await ask("--exec", "std.objectFieldsAll(std)")),
    }));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new NotPreviewable([{ file, message: `is Jsonnet, and ${error.message}`, hint: "Install go-jsonnet." }]);
  }
}

/** JSONNET_PATH would add folders outside the repository. */
function runJsonnet(args: string[], { env }: Access, cwd?: string): Promise<ProgramResult> {
  const { JSONNET_PATH: _, ...inherited } = env;
  return runProgram({ program: "jsonnet", args, cwd, env: inherited, timeoutSeconds: LIMITS.helmSeconds });
}
