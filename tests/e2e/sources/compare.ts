// Gives one case to the real Argo CD and to nyl, and says what each made of it.

import { existsSync } from "node:fs";
import { readResources } from "../../../lib/manifest/resource.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { repo } from "../../support/repo.ts";
import { application } from "../../support/sources.ts";

const APPLICATIONS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications";
export const ROOT = "bootstrap";
const TOOLS = ["helm", "kustomize", "directory"];

/** Commits a case's repository. `deployed` are further objects that its root deploys, such as argocd-cm. */
export function createRepository(name, { source, spec, files, prepare, parent }, groupFiles, deployed) {
  const fleet = repo(groupFiles, null);
  const repoURL = `file://${fleet.dir}`;
  fleet.git("remote", "add", "origin", repoURL);
  const own = application(name, source, { repoURL });
  own.spec = JSON.parse(JSON.stringify({ ...own.spec, ...typeof spec === "function" ? spec(repoURL) : spec }));

  const top = parent ? application(`${name}-parent`, { path: "children" }, { repoURL, namespace: "argocd" }) : own;
  if (parent) top.spec.syncPolicy = { automated: {}, syncOptions: parent };
  fleet.commit({ ...files, ...parent && { "children/app.yaml": own }, [`${ROOT}/apps.yaml`]: [top, ...deployed] });
  prepare?.(fleet);
  return { fleet, top };
}

/** Returns a function that gives `{ objects }` or `{ error }` for an Application that `top` is, or deploys. */
export function askingArgoCd(cluster, argo) {
  const { clusters, users } = JSON.parse(Deno.readTextFileSync(cluster.kubeconfig));
  const caCerts = [Deno.readTextFileSync(clusters[0].cluster["certificate-authority"])];
  const client = Deno.createHttpClient({ caCerts });
  const headers = { "authorization": `Bearer ${users[0].user.token}`, "content-type": "application/json" };
  const send = async (method, path, body) =>
    (await fetch(cluster.url + APPLICATIONS + path, { client, headers, method, body: JSON.stringify(body) })).json();

  async function ask(name, top, repository) {
    if (repository) await argo.addRepository(top.spec.source.repoURL, repository);
    const created = await send("POST", "", top);
    if (created.kind === "Status") return { error: created.message };
    try {
      const { status } = await argo.waitForApp(name, "to be compared", isCompared, { timeoutMs: 60_000 });
      const error = status.conditions?.find(({ type }) => /Error$/.test(type));
      if (error) return { error: error.message };
      return { objects: (await argo.manifests(name)).filter((object) => !isExcluded(object, status)) };
    } finally {
      for (const it of new Set([top.metadata.name, name])) await send("DELETE", `/${it}`);
    }
  }
  return Object.assign(ask, { [Symbol.dispose]: () => client.close() });
}

/** The controller compares once with the source as it is written, and again if it has removed an empty section. */
function isCompared({ spec, status }) {
  if (status?.conditions?.some(({ type }) => type === "InvalidSpecError")) return true;
  const { source, sources } = status?.sync?.comparedTo ?? {};
  return sources || (source && TOOLS.every((tool) => tool in source === tool in (spec.source ?? {})));
}

function isExcluded({ kind, metadata }, { conditions = [] }) {
  return conditions.some(({ message }) => message.endsWith(`/${kind} ${metadata.name} is excluded in the settings`));
}

/** Gives `{ objects }`, `{ error }` or `{ notPreviewed }`. Only errors of rendering count, not those of a later sync. */
export async function askNyl(name, fleet, flags, env) {
  const checked = await fleet.nyl(["check", ROOT, "-o", "json", "--remote-sources", ...flags], { env });
  if (checked.stdout === "") return { error: checked.stderr };
  const { findings } = JSON.parse(checked.stdout);
  const error = findings.find(({ rule, severity }) => rule === "render" && severity === "error");
  if (error) return { error: error.message };
  const skipped = findings.find(({ rule }) => rule === "not-previewed");
  if (skipped) return { notPreviewed: skipped.message };

  const out = `${tempDir()}/out`;
  succeeded(await fleet.nyl(["export", ROOT, "--out", out, ...flags], { env }));
  const file = `${out}/${name}/manifests.yaml`;
  const text = existsSync(file) ? Deno.readTextFileSync(file) : "";
  return { objects: readResources({ file, text }).map(({ object }) => object) };
}

/**
 * Without what Argo CD adds or hides, and with only the last copy of each object, which is the one that it applies.
 * A generated Secret's name still holds the digest of its values.
 */
export function comparable(objects, addedLabel) {
  const entries = objects.map(({ metadata: { annotations, labels, ...metadata } = {}, ...rest }, index) => {
    const { "argocd.argoproj.io/tracking-id": _, ...ownAnnotations } = annotations ?? {};
    const object = {
      ...rest,
      ...rest.kind === "Secret" && { data: Object.keys({ ...rest.data, ...rest.stringData }).sort(), stringData: null },
      metadata: { ...metadata, annotations: ownAnnotations, labels: { ...addedLabel, ...labels } },
    };
    return [`${rest.apiVersion} ${rest.kind} ${metadata.namespace ?? "shop"} ${metadata.name ?? index}`, object];
  });
  return Object.fromEntries(entries);
}
