// Says which of nyl's renderers a plugin amounts to, from its commands or from its table in nyl.toml.

import type { DeclaredPlugin, DescribedPlugin, DescribedRenderer } from "../../../argocd/config_management_plugin.ts";
import {
  type DependencyCommand,
  type HelmTemplate,
  helmTemplateOf,
  type KustomizeBuild,
  kustomizeBuildOf,
  requireOwnFolder,
} from "./options.ts";
import {
  type Command,
  expand,
  literalOf,
  type Pipeline,
  pipelinesOf,
  printedBy,
  Unrecognised,
  type Variables,
} from "./shell.ts";

export type Rendering =
  | KustomizeBuild
  | HelmTemplate
  | Extract<DescribedRenderer, { tool: "directory" }>
  /** `argocd-vault-plugin generate .`, which reads every YAML and JSON file below the folder. */
  | { tool: "vault" };

const VAULT_PLUGIN = "argocd-vault-plugin";

/** Throws `Unrecognised` unless the commands are known to print what one of the renderers does. */
export function recognise({ init, generate }: DeclaredPlugin, given: Variables["given"]): Rendering {
  const before = pipelinesOf(generate);
  const last = before.pop();
  if (!last) throw new Unrecognised("its command is empty");
  // Argo CD throws away what `init` prints.
  const silenced = pipelinesOf(init).map((pipeline) => pipeline.map((it) => ({ ...it, isSilent: true })));
  const dependencies = [...silenced, ...before].map(preparationOf).findLast((it) => it !== "none") ?? "none";
  return renderingOf(last, dependencies, { given, isStrict: refusesUnset(generate, before) });
}

/** Whether the shell is started with -u, or a `set` turns that on. */
function refusesUnset(command: readonly string[], before: readonly Pipeline[]): boolean {
  const ofSet = before.flatMap(([{ program, words }]) => program === "set" ? words.map(literalOf) : []);
  return [...command.slice(1, -1), ...ofSet].some((option) => /^(-\w*u\w*|nounset)$/.test(option ?? ""));
}

export function described({ renderer }: DescribedPlugin, given: Variables["given"]): Rendering {
  if (renderer.tool === "directory") return renderer;
  const script = renderer.tool === "kustomize"
    ? `kustomize build ${renderer.options}`
    : `helm template "${renderer.releaseName}" . --namespace "$ARGOCD_APP_NAMESPACE" ${renderer.options}`;
  const [pipeline, ...more] = pipelinesOf(["bash", "-c", script.replaceAll(/\\?\n/g, " ")]);
  if (pipeline.length > 1 || more.length > 0) throw new Unrecognised("its options hold another command");
  return renderingOf(pipeline, "build", { given, isStrict: false });
}

/** What a command that runs before the renderer does for it. Most do nothing that shows in the output. */
function preparationOf([command, next]: Pipeline): DependencyCommand {
  const { program, words, isSilent } = command;
  if (next) throw new Unrecognised(`it runs ${next.program}`);
  const line = [program, ...words.map((word) => literalOf(word) ?? "$")].join(" ");
  if (/^(true|set( -[eux]+| -[eux]*o (pipefail|errexit|nounset))+|export HELM_[A-Z]+_HOME=\S+)$/.test(line)) {
    return "none";
  }
  if (isSilent && /^(echo|helm repo (add|update))( |$)/.test(line)) return "none";
  const verb = /^helm (?:dep|dependency|dependencies) (build|up|update)(?: \.\/?| --skip-refresh)*$/.exec(line)?.[1];
  if (isSilent && verb !== undefined) return verb === "build" ? "build" : "update";
  throw new Unrecognised(`it first runs ${program}`);
}

function renderingOf(pipeline: Pipeline, dependencies: DependencyCommand, variables: Variables): Rendering {
  if (pipeline.some(({ isSilent }) => isSilent)) throw new Unrecognised("it throws its output away");
  const stdin = pipeline.length > 1 && pipeline[0].program === "echo" ? printedBy(pipeline[0], variables) : undefined;
  const [command, ...filters] = stdin === undefined ? pipeline : pipeline.slice(1);
  const unknown = filters.find((it) => vaultOperandOf(it) !== "-");
  if (unknown) throw new Unrecognised(`it pipes the manifests into ${unknown.program}`);

  const folder = vaultOperandOf(command);
  if (folder !== undefined) {
    requireOwnFolder(VAULT_PLUGIN, [folder]);
    return { tool: "vault" };
  }
  const [verb, ...words] = command.words;
  const name = [command.program, verb && literalOf(verb)].filter(Boolean).join(" ");
  if (name === "kustomize build" || name === "kubectl kustomize") return kustomizeBuildOf(expand(words, variables));
  if (name === "helm template") return helmTemplateOf(expand(words, variables), dependencies, stdin);
  throw new Unrecognised(`it runs ${command.program}`);
}

/** What `argocd-vault-plugin generate` is given to read. Its options only say where the secrets are. */
function vaultOperandOf({ program, words }: Command): string | undefined {
  if (program !== VAULT_PLUGIN) return undefined;
  const texts = words.map(literalOf);
  const isOptionValue = (index: number): boolean =>
    /^(-[sc]|--secret-name|--config-path)$/.test(texts[index - 1] ?? "");
  const [verb, operand, ...more] = texts.filter((text, index) => !isOptionValue(index) && !/^-./.test(text ?? ""));
  return verb === "generate" && more.length === 0 ? operand : undefined;
}
