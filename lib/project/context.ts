import { declaredInputsCheck } from "../argocd/path_annotation.ts";
import { PLUGIN_ENV } from "../argocd/plugin.ts";
import type { Mapping } from "../base/data.ts";
import { dirOf } from "../repository/paths.ts";
import { NotSent } from "../repository/resolver.ts";
import type { Tree } from "../repository/tree.ts";
import { readSecretsConfig, SECRETS_FILES } from "../secrets/config.ts";
import type { SopsFile } from "../secrets/sops_file.ts";
import { SecretTracker } from "../secrets/tracker.ts";
import type { Invocation, RenderModes } from "./invocation.ts";
import { createNotes, type RenderNotes } from "./notes.ts";
import { DEFAULT_PROFILE, findUpwards, loadProject, type Project } from "./project.ts";
import { PROJECT_FILE } from "./project_file.ts";
import type { Session } from "./session.ts";
import { type Variables, variablesOf, withSettings } from "./variables.ts";

/**
 * The surroundings of one render. Each part is looked up when it is first needed, so that what was used is known
 * afterwards, and a render that needs more than its parent declared fails.
 */
export class Context {
  readonly session: Session;
  readonly invocation: Invocation;
  /** The manifest's folder. */
  readonly dir: string;
  readonly variables: Variables;
  readonly profile: string;
  /** Records what the render reads. */
  readonly tree: Tree;
  readonly modes: RenderModes;
  readonly notes: RenderNotes;
  readonly secretTracker: SecretTracker;

  /** Set once something has depended on nyl.toml, or on there being none. */
  usedProject: Project | undefined;
  /** The top-level values that templates name, present or not. */
  usedValues: Set<string> | "all" = new Set();
  /** Set once a template has read a secret. */
  usedSecrets: SopsFile | undefined;
  /** The values, if `--set` changes them. */
  #values: Mapping | undefined;
  /** Records what `checkProfile` reads, which can refuse a render but does not shape its output. */
  #profileTree: Tree | undefined;

  constructor(session: Session, invocation: Invocation, notes: RenderNotes = createNotes()) {
    this.session = session;
    this.invocation = invocation;
    this.dir = dirOf(invocation.file);
    this.variables = variablesOf(session, invocation.pluginEnv);
    this.profile = this.variables.profile ?? DEFAULT_PROFILE;
    this.tree = invocation.tree.view(declaredInputsCheck(invocation.pluginEnv));
    this.modes = invocation.modes ?? {};
    this.notes = notes;
    this.secretTracker = new SecretTracker(session, !this.modes.placeholders);
  }

  /** Records in another view every path that the result so far depends on. */
  recordIn(tree: Tree): void {
    tree.absorb(this.tree);
    if (this.#profileTree) tree.absorb(this.#profileTree);
  }

  project(): Project {
    return this.usedProject ??= this.#nearestProject(this.tree);
  }

  /** Refuses a misspelt profile even if nothing would have used it. A generator does that for its Applications. */
  checkProfile(): void {
    const { pluginEnv } = this.invocation;
    if (this.variables.profile === undefined) return;
    if (pluginEnv[PLUGIN_ENV.releaseName] && pluginEnv[PLUGIN_ENV.inputs] !== undefined) return;
    try {
      this.#nearestProject(this.#profileTree = this.invocation.tree.view());
    } catch (error) {
      if (!(error instanceof NotSent)) throw error;
    }
  }

  /** The profile's values with `--set` applied, of which the caller uses the one named, or else all. */
  values(name?: string): Mapping {
    const { values } = this.project();
    if (name === undefined) this.usedValues = "all";
    else if (this.usedValues !== "all") this.usedValues.add(name);
    return Object.keys(this.session.set).length === 0
      ? values
      : this.#values ??= withSettings(values, this.session.set);
  }

  /** What templates know as `secrets`: the values of the SOPS file that the nearest nyl-secrets.yaml names. */
  secrets(): Mapping {
    if (!this.usedSecrets) {
      const config = findUpwards(this.tree, this.dir, SECRETS_FILES);
      this.usedSecrets = config === undefined ? undefined : readSecretsConfig(this.tree, config);
    }
    return this.usedSecrets ? this.secretTracker.open(this.usedSecrets)[0] : {};
  }

  /** Whether anything rendered so far may hold a decrypted value. */
  get holdsSecrets(): boolean {
    return this.secretTracker.hasDecrypted;
  }

  /** Whether a placeholder stands in `text`, where a render with the key would have a secret. */
  holdsPlaceholder(text: string): boolean {
    return Boolean(this.modes.placeholders) && this.secretTracker.holdsSecret(text);
  }

  /** The same surroundings afresh, with placeholders for the secrets. From now on the tracker compares with that render. */
  withPlaceholders(): Context {
    const other = new Context(this.session, { ...this.invocation, modes: { ...this.modes, placeholders: true } });
    this.secretTracker.pairWith(other.secretTracker);
    return other;
  }

  #nearestProject(tree: Tree): Project {
    return loadProject(tree, findUpwards(tree, this.dir, [PROJECT_FILE]), this.profile);
  }
}
