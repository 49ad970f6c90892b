// One release's part of a batch. Its value files and parameters are moved below the key of its slot as text, so it is
// still helm that parses and merges them.

import { decodeOutput } from "../../base/text.ts";
import { emitYaml } from "../../manifest/emit_yaml.ts";
import type { FileArgument, TemplateJob } from "../job.ts";
import type { Slot } from "./chart.ts";

export interface BatchRelease {
  /** What differs in its `.Release`. */
  identity: { Name: string; Namespace?: string };
  /** The flags that hold for a whole run of helm. Only releases with the same ones can share a batch. */
  sharedFlags: string[];
  /** Such as `--set=image.tag=1`. */
  parameters: string[];
  fileParameters: FileArgument[];
  /** The text of each value file that sets anything, in their order. */
  valueFiles: string[];
}

const VALUES = "--values=";
const NAMESPACE = "--namespace=";
const SHARED_FLAG = /^--((include-crds|skip-tests|skip-schema-validation|no-hooks)$|(kube-version|api-versions)=)/;

/** helm refuses other names for a release. It is told only the batch's name, and would not notice. */
const NAME = /^[a-z\d]([a-z\d-]{0,51}[a-z\d])?$/;

/** A flag that sets one key, to a list in braces or to a value whose commas are escaped. */
const PARAMETER = /^--set(-string)?=\w[^=,]*(?<!\\)=(\{[^{}]*\}|(?!\{)([^,\\]|\\.)*)$/s;
const FILE_PARAMETER = /^--set-file=\w[^=,]*(?<!\\)=$/;

/** Undefined for a job whose output could differ in a batch. */
export function batchReleaseOf({ name, flags, files = [], values }: TemplateJob): BatchRelease | undefined {
  const namespaces = flags.filter((flag) => flag.startsWith(NAMESPACE)).map((flag) => flag.slice(NAMESPACE.length));
  const sharedFlags = flags.filter((flag) => SHARED_FLAG.test(flag));
  const parameters = flags.filter((flag) => PARAMETER.test(flag));
  if (namespaces.length + sharedFlags.length + parameters.length < flags.length) return undefined;
  if (![name, ...namespaces].every((it) => NAME.test(it))) return undefined;

  const fileParameters = files.filter(({ flag }) => flag !== VALUES);
  if (!fileParameters.every(({ flag }) => FILE_PARAMETER.test(flag))) return undefined;
  const texts = files.filter(({ flag }) => flag === VALUES).map(({ content }) => decodeOutput(content));
  if (Object.keys(values).length > 0) texts.push(emitYaml(values));
  if (texts.some((text) => UNUSUAL_CHARACTER.test(text))) return undefined;
  const valueFiles = texts.map((text) => text.replace(PREAMBLE, "")).filter((text) => text !== "");
  if (!valueFiles.every(isOneMapping)) return undefined;

  const identity = { Name: name, Namespace: namespaces.at(-1) };
  return { identity, sharedFlags, parameters, fileParameters, valueFiles };
}

/** One that YAML refuses or takes for the end of a line, a byte order mark, or the mark of bytes that are no UTF-8. */
const UNUSUAL_CHARACTER = /[^\t\n\r -~\xa0-\u2027\u202a-\ufefe\uff00-\ufffc]|\r(?!\n)/;

/** The comments and empty lines at the start of a file, with a `---` among them. */
const PREAMBLE = /^( *(#.*)?(\r?\n|$))*(---( +#.*| *)(\r?\n|$)( *(#.*)?(\r?\n|$))*)?/;

/** Whether a text is one mapping, which means the same when it is indented. */
function isOneMapping(text: string): boolean {
  const startsMapping = /^(\{|(\w[\w./-]*|"[\w./-]+"):(\s|$))/.test(text);
  return startsMapping && !/^(---|\.\.\.|%|\t)/m.test(text);
}

/** The arguments that give a release's values to its slot. */
export function argumentsFor(release: BatchRelease, slot: Slot): { flags: string[]; files: FileArgument[] } {
  const inSlot = (flag: string): string => flag.replace("=", `=${slot}.`);
  const valueFiles = release.valueFiles.map((text) => ({
    flag: VALUES,
    name: slot,
    content: new TextEncoder().encode(`${slot}:\n${text.replace(/^(?=.)/gm, " ")}`),
  }));
  return {
    flags: release.parameters.map(inSlot),
    files: [...valueFiles, ...release.fileParameters.map((file) => ({ ...file, flag: inSlot(file.flag) }))],
  };
}
