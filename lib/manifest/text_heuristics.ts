// Guesses at what a text holds, for text that has not been templated or that cannot be parsed.

/** The name of a file that is taken for a manifest where a folder or a wildcard selects it. */
export const MANIFEST_NAME = /^[^.].*\.(ya?ml|json)$/;

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const MENTION = /n(?:yl|iklasrosenstein)/gi;
const RELEASE_KIND = /^[^#\n]*kind["']?\s*(?::\s*)?["']?nyl\W?rel/im;
const NYL_API = /^[^#\n]*apiVersion["']?\s*(?::\s*)?["']?[\w.]{0,63}(nyl\b|niklasrosenstein)/im;
const COMPONENTS_API = /^apiVersion:\W*components\./m;
const PLAIN_KIND = /^kind:[ "']*(\w+)[ "']*(?:#.*)?$/gm;

/** Whether a file could hold a release at all. If not, it need not even be YAML. */
export function mentionsNyl(text: string): boolean {
  MENTION.lastIndex = 0;
  return MENTION.test(text);
}

/** `text` without the documents that follow its last mention of Nyl, which are most of most files. */
export function upToLastMention(text: string): string {
  let last = MENTION.lastIndex = 0;
  while (MENTION.test(text)) last = MENTION.lastIndex;
  const end = text.indexOf("\n---\n", last);
  return end === -1 ? text : text.slice(0, end + 1);
}

/** Whether a line outside a comment gives the kind NylRelease, or something close to it. */
export function namesRelease(text: string): boolean {
  return RELEASE_KIND.test(text);
}

/** Whether a document is one of Nyl's and does not plainly say that it is of one of `otherKinds`. */
export function mayHideRelease(text: string, otherKinds: readonly (string | undefined)[]): boolean {
  if (!NYL_API.test(text)) return false;
  const [kind, ...more] = Array.from(text.matchAll(PLAIN_KIND), (match) => match[1]);
  if (kind === undefined || more.length > 0) return true;
  return !COMPONENTS_API.test(text) && !otherKinds.includes(kind);
}

const BUILT_IN_API = /^(?:(?:#.*)?\n)*(?:kind: \w+\n)?apiVersion: (?:[a-z]+\/|[a-z.]+\.k8s\.io\/)?v\w+\n/;
/** The label of a cluster's Secret, the values by which Argo CD's own chart makes one, and two of its settings. */
const INSTALLATION =
  /secret-type\W{1,9}cluster|clusterCredentials|new\.git\.file\.globbing|include\.hidden\.directories/;
/** Argo CD's ConfigMaps, its repo-server, its chart or repository, a repository's Secret, and three of its kinds. */
const ARGO_CD = new RegExp(
  String
    .raw`argocd-(?:cm|cmd-params-cm|repo-server)\b|(?:name\W{1,4}|argoproj/)argo-cd(?![\w-]|/(?:issues|pull|blob))|` +
    String.raw`secret-type\W{1,9}repository|kind\W{1,4}(?:AppProject|ArgoCD|ConfigManagementPlugin)\b`,
);
const LIST_ITEMS = /^\W?items\b/m;

/**
 * Whether a document is surely one object of Kubernetes' own API, and neither a list nor a CRD. Such a document has no
 * bearing on what a release reads or on the rest of the fleet.
 */
export function isPlainObject(text: string): boolean {
  return BUILT_IN_API.test(text) && !(text.includes("items") && LIST_ITEMS.test(text)) &&
    !text.includes("kind: CustomResourceDefinition") && !mentionsNyl(text) && !INSTALLATION.test(text) &&
    !mentionsArgoCd(text);
}

/** Whether a text may be, or may lead to, an object that configures Argo CD. */
export function mentionsArgoCd(text: string): boolean {
  return ARGO_CD.test(text);
}

/** Whether a piece of a line may complete a mention of Argo CD, as the value `argocd` does in `{{ name }}-cm`. */
export function hintsAtArgoCd(piece: string): boolean {
  return /argo|secret-type/.test(piece);
}

/** Whether a file holds manifests, and is not a release, a generator or a kustomization. */
export function holdsPlainManifests(text: string): boolean {
  return /^[\s{]*"?apiVersion"?\s*:/m.test(text) && /^\s*"?kind"?\s*:(?!\W*Kustomization\b)/m.test(text) &&
    !/NylRelease|ApplicationGenerator/.test(text);
}

/** The word as a whole value in YAML, JSON or a Go template. */
const APPLICATION_KIND = /(?<![\w.] ?)Application(Set)?(List)?(?=["'`,)\]{\\]| *([}#]|$))/m;

/** Which of the two things that make an object an Application or ApplicationSet a text spells out. */
export interface ApplicationSigns {
  group: boolean;
  kind: boolean;
  /** Apart from those: whether it spells out something that ApplicationSets depend on. */
  installation: boolean;
  /** Or anything else that configures Argo CD. */
  settings: boolean;
}

/** Argo CD's annotations, and the word in a sentence, are no signs. */
export function applicationSigns(text: string): ApplicationSigns {
  // The values of a downloaded chart that makes Applications need not name their kind, but they have to name a repository.
  const namesRepository = /\brepoURL["']?\s*:/.test(text);
  return {
    group: namesRepository || /(?<![\w.-])argoproj\.io/.test(text),
    kind: namesRepository || APPLICATION_KIND.test(text),
    installation: INSTALLATION.test(text),
    settings: mentionsArgoCd(text),
  };
}

/** What a folder, a chart or a kustomization could make out of texts with these signs. */
export function foreseeFrom(
  signs: readonly ApplicationSigns[],
): { mayHoldApplications: boolean; mayConfigureSets: boolean; mayConfigureArgoCd: boolean } {
  return {
    mayHoldApplications: signs.some(({ group }) => group) && signs.some(({ kind }) => kind),
    mayConfigureSets: signs.some(({ installation }) => installation),
    mayConfigureArgoCd: signs.some(({ installation, settings }) => installation || settings),
  };
}
