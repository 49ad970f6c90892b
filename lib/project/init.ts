import { LOCAL_CLUSTER } from "../argocd/application_source.ts";
import { formatAnnotation, PATH_ANNOTATION } from "../argocd/path_annotation.ts";
import { PLUGIN_ENV, PLUGIN_NAME } from "../argocd/plugin.ts";
import { fail, mapAll, messageOf } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { ARGOCD_API, NYL_API } from "../manifest/nyl_api.ts";
import { runGit } from "../repository/git/run.ts";
import { parseGitUrl } from "../repository/git/url.ts";
import { dirOf, lineage } from "../repository/paths.ts";
import { PROJECT_FILE } from "./project_file.ts";

/** The URL of a checkout's `origin`, or of its only remote, as it is written in the configuration. */
export async function remoteUrl(root: string, env: Record<string, string>): Promise<string> {
  const { stdout } = await runGit(["config", "--local", "--get-regexp", String.raw`^remote\..*\.url$`], {
    env,
    cwd: root,
  });
  const remotes = [...decodeOutput(stdout).matchAll(/^remote\.(.*?)\.url (.*)$/gm)];
  const chosen = remotes.find(([, name]) => name === "origin") ?? (remotes.length === 1 ? remotes[0] : undefined);
  return chosen?.[2] ?? fail('the repository has no remote named "origin"', {
    hint: "Give the URL by which Argo CD reaches it with --repo-url.",
  });
}

/** A URL that is fit to commit. Over HTTP, the user name too may be a token. */
export function withoutCredentials(url: string): string {
  const clean = url.trim().replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^(https?:[^?#]*).*/i, "$1")
    .replace(/^([a-z+]+:\/\/[^/:@]*):[^/]*@/i, "$1@");
  // The URL is not quoted, since one that cannot be read may still hold a password.
  return parseGitUrl(clean) ? clean : fail("the repository's URL is not one that Argo CD could use", {
    hint: "Give https://host/path, ssh://user@host/path or user@host:path with --repo-url.",
  });
}

/** Writes files below `root`; or none of them, if anything is in the way of one. */
export function writeNewFiles(root: string, files: Record<string, string>): void {
  mapAll(Object.keys(files), (file) => {
    const folder = lineage(dirOf(file)).findLast((dir) => (host.lstat(`${root}/${dir}`)?.kind ?? "dir") !== "dir");
    if (folder) fail("is not a folder, so nothing was written", { file: folder });
    if (host.lstat(`${root}/${file}`)) fail("exists already, so nothing was written", { file });
  });
  for (const [file, text] of Object.entries(files)) {
    try {
      host.makeDir(`${root}/${dirOf(file)}`);
      host.writeFile(`${root}/${file}`, text);
    } catch (error) {
      fail(`cannot be written: ${messageOf(error)}`, { file });
    }
  }
}

export interface StarterOptions {
  repoUrl: string;
  revision: string;
  /** The one that Argo CD runs in. */
  namespace: string;
}

export const ROOT_FILE = "bootstrap/root.yaml";
export const GENERATOR_FILE = "bootstrap/apps.yaml";

/** The smallest repository that syncs: each path with its text. */
export function starterFiles(options: StarterOptions): Record<string, string> {
  return {
    [PROJECT_FILE]: PROJECT,
    [ROOT_FILE]: rootApplication(options),
    [GENERATOR_FILE]: generator(options),
    "apps/hello/release.yaml": RELEASE,
  };
}

const PROJECT = `# Values for templates. A cluster picks its profile with NYL_PROFILE on its root Application.
[profile.default.values]
domain = "dev.example.com"

[profile.production]
extends = "default"

[profile.production.values]
domain = "example.com"
`;

const RELEASE = `apiVersion: ${NYL_API}
kind: NylRelease
metadata:
  name: hello
  namespace: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hello
data:
  URL: https://hello.{{ values.domain }}
  CLUSTER: {{ env.NYL_CLUSTER | default("local") | quote }}
`;

const ROOT_COMMENT =
  `# The one Application that is applied by hand. It renders apps.yaml, which generates all the others.
#
# The annotation, and its copy in ${PLUGIN_ENV.inputs}, have Argo CD watch the whole repository and send only bootstrap/.
# Keep the space after the semicolon. On Argo CD 3.3 or older, remove both.
`;

function rootApplication({ repoUrl, revision, namespace }: StarterOptions): string {
  const annotation = formatAnnotation(["."], "bootstrap");
  const env = [
    { name: PLUGIN_ENV.input, value: "apps.yaml" },
    { name: PLUGIN_ENV.inputs, value: annotation },
    { name: "NYL_CLUSTER", value: "dev" },
  ];
  return ROOT_COMMENT + emitYaml({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "root", namespace, annotations: { [PATH_ANNOTATION]: annotation } },
    spec: {
      project: "default",
      source: { repoURL: repoUrl, targetRevision: revision, path: "bootstrap", plugin: { name: PLUGIN_NAME, env } },
      destination: { server: LOCAL_CLUSTER.server, namespace },
      syncPolicy: { automated: { prune: true, selfHeal: true } },
    },
  });
}

function generator({ repoUrl, revision, namespace }: StarterOptions): string {
  const text = emitYaml({
    apiVersion: ARGOCD_API,
    kind: "ApplicationGenerator",
    metadata: { name: "fleet" },
    spec: {
      destination: { server: LOCAL_CLUSTER.server, namespace },
      source: { repoURL: repoUrl, targetRevision: revision, paths: ["apps/*"] },
      manifestGeneratePaths: "inline",
      syncPolicy: { automated: { prune: true, selfHeal: true }, syncOptions: ["CreateNamespace=true"] },
      releaseCustomization: {
        deniedPaths: ["spec.syncPolicy.managedNamespaceMetadata", "spec.syncPolicy.automated.allowEmpty"],
      },
    },
  });
  // The file is a template, and a branch may have braces in its name. They can only be inside double quotes.
  return text.replaceAll("{", "\\x7b");
}
