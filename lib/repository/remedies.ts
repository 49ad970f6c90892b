// What to do about a fetch that failed. That depends on the cause, on who asked, and on where nyl runs.

import type { FetchCause } from "../base/fault.ts";
import { type Client, TIMEOUT_VARIABLES } from "./access.ts";

type Remedies = Partial<Record<FetchCause, string>>;

const OUTSIDE_SIDECAR: Record<Client, Remedies> = {
  git: { untrusted: "Name a private CA's file in GIT_SSL_CAINFO, or add an SSH host to known_hosts." },
  helm: {
    denied: "Store the right credentials with helm repo add or helm registry login.",
    untrusted: "To trust a private CA, name its file in SSL_CERT_FILE.",
  },
  http: { untrusted: "To trust a private CA, name its file in NODE_EXTRA_CA_CERTS." },
};

const REFRESH = "Argo CD keeps this failure, so hard-refresh the Application once the server is well.";
const GIT_CREDENTIALS = "git has only the credentials of the Application's own repository, and only for that host. " +
  "A password reaches git if the sidecar mounts the folder of ARGOCD_ASK_PASS_SOCK, and has argocd on its PATH.";
const HELM_CREDENTIALS = "Argo CD hands a plugin no Helm credentials. Put them into the Secret nyl-helm.";

const ANY_IN_SIDECAR: Remedies = {
  busy: REFRESH,
  interrupted: REFRESH,
  unreachable: "Argo CD does not hand a repository's proxy to a plugin. If the host needs one, repeat it as " +
    `HTTPS_PROXY and NO_PROXY in the Secret nyl-env.\n${REFRESH}`,
  untrusted: "Give Argo CD the host's certificate or SSH key. The sidecar has to mount the volumes tls-certs at " +
    "/app/config/tls and ssh-known-hosts at /app/config/ssh.",
};

const IN_SIDECAR: Record<Client, Remedies> = {
  git: { ...ANY_IN_SIDECAR, denied: GIT_CREDENTIALS, "no-repository": GIT_CREDENTIALS },
  helm: { ...ANY_IN_SIDECAR, denied: HELM_CREDENTIALS, "no-repository": HELM_CREDENTIALS },
  http: ANY_IN_SIDECAR,
};

export function remedyFor(cause: FetchCause, client: Client, inSidecar: boolean): string | undefined {
  if (cause === "timeout") return `${TIMEOUT_VARIABLES[client]} sets the limit, in seconds.`;
  return (inSidecar ? IN_SIDECAR : OUTSIDE_SIDECAR)[client][cause];
}
