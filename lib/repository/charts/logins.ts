// The credentials that `helm repo add` and `helm registry login` have stored.

import { listAt, type Mapping, own, textAt } from "../../base/data.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import { parseYaml } from "../../manifest/parse_yaml.ts";
import { type Access, isInSidecar } from "../access.ts";

type Env = Access["env"];

/** The entry of repositories.yaml for a chart repository, with its credentials and certificates. */
export function repositoryLogin(url: string, env: Env): Mapping | undefined {
  const settings = readSettings(env.HELM_REPOSITORY_CONFIG || `${helmHome(env)}/repositories.yaml`);
  return listAt(settings, ["repositories"])
    .find((entry) => textAt(entry, ["url"])?.replace(/\/+$/, "") === url) as Mapping | undefined;
}

/** The entry of `auths` for a registry. A login that is kept in a keychain is known only to helm. */
export function registryLogin(url: string, env: Env): Mapping | undefined {
  const settings = readSettings(env.HELM_REGISTRY_CONFIG || `${helmHome(env)}/registry/config.json`);
  return own(own(settings, "auths"), URL.parse(url)?.host ?? "") as Mapping | undefined;
}

/**
 * A key of the cache for something from `url`. The sidecar does not ask the server in every render, so there the key
 * depends on the credentials too, and what was pulled with them is gone when they are.
 */
export function chartKey(url: string, env: Env, ...what: (string | undefined)[]): string {
  const login = url.startsWith("oci:") ? registryLogin : repositoryLogin;
  return JSON.stringify(["chart", url, isInSidecar(env) && login(url, env), ...what]);
}

function helmHome(env: Env): string {
  const settings = env.XDG_CONFIG_HOME || `${env.HOME}/${host.isMacOs() ? "Library/Preferences" : ".config"}`;
  return env.HELM_CONFIG_HOME || `${settings}/helm`;
}

function readSettings(file: string): unknown {
  let text: string;
  try {
    text = decodeOutput(host.readFile(file));
  } catch {
    // Most repositories need no entry, and a sidecar may have no home.
    return undefined;
  }
  return parseYaml(text).value;
}
