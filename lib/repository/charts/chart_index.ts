// The index.yaml of a chart repository. It may have tens of megabytes, so the little that matters of it is kept in the
// cache, and later runs only ask the server whether it has changed.

import { isMapping, listAt, own, textAt } from "../../base/data.ts";
import { LIMITS } from "../../base/limits.ts";
import { suggest } from "../../base/nearest.ts";
import { decodeOutput } from "../../base/text.ts";
import { satisfies } from "../../base/version_range.ts";
import { host } from "../../host/mod.ts";
import { parseYaml } from "../../manifest/parse_yaml.ts";
import type { Access } from "../access.ts";
import { failNotFound } from "../fetch_failure.ts";
import { basicAuthorization, send } from "../http.ts";
import { repositoryLogin } from "./logins.ts";

/** What helm needs of one version of a chart in order to pull it. */
export interface IndexEntry {
  name: string;
  version: string;
  urls: string[];
  digest?: string;
  /** Where an index has no digests, this is all that changes when a version is published again. */
  created?: string;
}

export interface ChartIndex {
  /** Of the whole index.yaml. */
  sha256: string;
  etag?: string;
  entries: IndexEntry[];
}

export function parseIndex(bytes: Uint8Array): ChartIndex {
  const charts = own(parseYaml(decodeOutput(bytes), {}, "as written").value, "entries");
  const entries = Object.keys(isMapping(charts) ? charts : {}).flatMap((name) =>
    listAt(charts, [name]).map((entry) => ({
      name,
      version: String(own(entry, "version")),
      urls: listAt(entry, ["urls"]).map(String),
      digest: textAt(entry, ["digest"]),
      created: textAt(entry, ["digest"]) ? undefined : textAt(entry, ["created"]),
    }))
  );
  return { sha256: host.sha256(bytes), entries };
}

/** The versions of a chart that helm may choose from for `version`, which may be a range. There is at least one. */
export function entriesFor({ entries }: ChartIndex, url: string, name: string, version: string): IndexEntry[] {
  const versions = entries.filter((entry) => entry.name === name);
  if (versions.length === 0) {
    failNotFound(url, `${url} has no chart "${name}"`, suggest(name, [...new Set(entries.map((it) => it.name))]));
  }
  const matching = versions.filter((entry) => entry.version === version || satisfies(entry.version, version));
  if (matching.length > 0) return matching;
  const hint = suggest(version, versions.map((it) => it.version));
  failNotFound(url, `${url} has no version ${version} of the chart ${name}`, hint);
}

/**
 * `known`, if the server confirms that it is still its index. This spares a run of helm and nothing else, so it is
 * undefined whatever goes wrong: helm may have certificates or credentials that are not known here.
 */
export async function confirmedIndex(
  url: string,
  known: ChartIndex,
  seconds: number,
  access: Access,
): Promise<ChartIndex | undefined> {
  const login = repositoryLogin(url, access.env);
  const username = textAt(login, ["username"]);
  const headers = {
    ...username && { authorization: basicAuthorization(username, textAt(login, ["password"]) ?? "") },
    ...known.etag && { "if-none-match": known.etag },
  };
  const request = { url: `${url}/index.yaml`, action: "ask", headers, seconds, maxBytes: LIMITS.fileBytes };
  const response = await send(request, access).catch(() => undefined);
  if (response?.status === 304) return known;
  if (response?.status !== 200 || host.sha256(response.body) !== known.sha256) return undefined;
  return { ...known, etag: response.headers.get("etag") ?? undefined };
}
