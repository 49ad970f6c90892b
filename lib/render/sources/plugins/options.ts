// The options of `kustomize build` and `helm template` that nyl knows the meaning of.

import { type Argument, Unrecognised } from "./shell.ts";

export interface KustomizeBuild {
  tool: "kustomize";
  /** As argocd-cm's kustomize.buildOptions would have them. */
  buildOptions: string;
  /** What charts are told about the cluster. */
  flags: string[];
}

export interface HelmTemplate {
  tool: "helm";
  releaseName: string;
  namespace: string;
  valueFiles: string[];
  /** The content of a last value file, which the shell makes. */
  values: string;
  fileParameters: { name: string; path: string }[];
  includesCrds: boolean;
  /** The options that go to helm as they are. None of them names a file. */
  flags: string[];
  dependencies: DependencyCommand;
}

/** The `helm dependency` command that runs first. */
export type DependencyCommand = "build" | "update" | "none";

/** What an option is: one that stands alone, one that takes a value, or a short name for another. */
type OptionTable = Record<string, "switch" | "value" | { is: string }>;

interface Option {
  name: string;
  value: Argument;
}

const KUSTOMIZE: OptionTable = {
  "--enable-helm": "switch",
  "--enable-alpha-plugins": "switch",
  "--enable-exec": "switch",
  "--enable-managedby-label": "switch",
  "--load-restrictor": "value",
  "--helm-kube-version": "value",
  "--helm-api-versions": "value",
};

const HELM: OptionTable = {
  "-n": { is: "--namespace" },
  "-f": { is: "--values" },
  "-a": { is: "--api-versions" },
  "--namespace": "value",
  "--name-template": "value",
  "--values": "value",
  "--set-file": "value",
  "--include-crds": "switch",
  "--dependency-update": "switch",
  "--set": "value",
  "--set-string": "value",
  "--set-json": "value",
  "--set-literal": "value",
  "--kube-version": "value",
  "--api-versions": "value",
  "--no-hooks": "switch",
  "--skip-tests": "switch",
  "--skip-schema-validation": "switch",
  "--is-upgrade": "switch",
  // These mean nothing unless there is an --output-dir or a cluster.
  "--release-name": "switch",
  "--create-namespace": "switch",
};

/** The options of helm that become fields of `HelmTemplate`. */
const HELM_FIELDS = [
  "--namespace",
  "--name-template",
  "--values",
  "--set-file",
  "--include-crds",
  "--dependency-update",
];

export function kustomizeBuildOf(args: readonly Argument[]): KustomizeBuild {
  const { options, operands } = parseOptions("kustomize", args, KUSTOMIZE);
  requireOwnFolder("kustomize", operands);
  const isForHelm = ({ name }: Option): boolean => name.startsWith("--helm-");
  return {
    tool: "kustomize",
    buildOptions: options.filter((it) => !isForHelm(it)).map(asFlag).join(" "),
    flags: options.filter(isForHelm).map(asFlag),
  };
}

/** `stdin` is what an `echo` pipes into helm. */
export function helmTemplateOf(args: readonly Argument[], dependencies: DependencyCommand, stdin = ""): HelmTemplate {
  const { options, operands } = parseOptions("helm", args, HELM);
  const valuesOf = (name: string): Argument[] => options.filter((it) => it.name === name).map(({ value }) => value);
  const lastOf = (name: string): string | undefined => valuesOf(name).map(textOf).at(-1);

  const template = lastOf("--name-template");
  const isNamed = template === undefined && operands.length > 1;
  requireOwnFolder("helm", isNamed ? operands.slice(1) : operands);
  if (operands.length === 0) throw new Unrecognised("it gives helm no chart");
  const namespace = lastOf("--namespace");
  if (!namespace) throw new Unrecognised("it gives helm no namespace, so helm takes that of the sidecar's account");

  const updates = dependencies === "none" && valuesOf("--dependency-update").length > 0;
  return {
    tool: "helm",
    releaseName: isNamed ? operands[0] : template ?? "release-name",
    namespace,
    ...valueFilesOf(valuesOf("--values").map((it) => it === "-" || it === "/dev/stdin" ? { content: stdin } : it)),
    fileParameters: valuesOf("--set-file").flatMap((it) => textOf(it).split(",")).map(fileParameterOf),
    includesCrds: valuesOf("--include-crds").length > 0,
    flags: options.filter(({ name }) => !HELM_FIELDS.includes(name)).map(asFlag),
    dependencies: updates ? "update" : dependencies,
  };
}

/** Refuses a command that renders another folder than the source's. */
export function requireOwnFolder(program: string, operands: readonly string[]): void {
  if (operands.length > 1 || !/^\.\/?$/.test(operands[0] ?? ".")) {
    throw new Unrecognised(`it runs ${program} on ${operands.join(" ")}, and not on the source's folder`);
  }
}

function valueFilesOf(given: readonly Argument[]): Pick<HelmTemplate, "valueFiles" | "values"> {
  const files = given.filter((it) => typeof it === "string" || it.content.trim() !== "");
  const last = files.at(-1);
  const values = typeof last === "object" ? last.content : "";
  const paths = (values === "" ? files : files.slice(0, -1)).flatMap((it) => textOf(it).split(",")).map(relativePath);
  // Of a file that is named twice, the later place counts.
  return { values, valueFiles: [...new Set(paths.toReversed())].toReversed() };
}

function fileParameterOf(written: string): { name: string; path: string } {
  const [name, ...path] = written.split("=");
  return { name, path: relativePath(path.join("=")) };
}

function relativePath(path: string): string {
  if (/^\/|^$|[*?[$]/.test(path)) throw new Unrecognised(`it gives helm the file "${path}", which nyl cannot find`);
  return path;
}

function parseOptions(
  program: string,
  args: readonly Argument[],
  table: OptionTable,
): { options: Option[]; operands: string[] } {
  const options: Option[] = [];
  const operands: string[] = [];
  const rest = args.values();
  for (const argument of rest) {
    const [, written, attached] = /^(-[^=]+)(?:=(.*))?$/s.exec(textOf(argument)) ?? [];
    if (written === undefined) {
      operands.push(textOf(argument));
      continue;
    }
    const entry = table[written];
    const name = typeof entry === "object" ? entry.is : written;
    const value = table[name] === "value" ? attached ?? rest.next().value : undefined;
    if (table[name] === "switch" && (attached ?? "true") === "true") options.push({ name, value: "true" });
    else if (value !== undefined) options.push({ name, value });
    else throw new Unrecognised(`nyl does not follow the option ${textOf(argument)} of ${program}`);
  }
  return { options, operands };
}

function asFlag({ name, value }: Option): string {
  return (KUSTOMIZE[name] ?? HELM[name]) === "switch" ? name : `${name}=${textOf(value)}`;
}

function textOf(argument: Argument): string {
  if (typeof argument === "string") return argument;
  throw new Unrecognised("nyl follows <(echo ...) only as helm's last value file");
}
