// Pulls an OCI image that holds manifests, as Argo CD does for a source whose URL starts with oci://.
//
// The cache and the vendor folder keep an image as a tar archive of two files: the image's manifest, whose digest is
// the image's, and its one layer of content.

import { listAt, textAt } from "../base/data.ts";
import { fail, Failure } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { decodeOutput } from "../base/text.ts";
import { highestSatisfying, isRange, isVersion } from "../base/version_range.ts";
import { host } from "../host/mod.ts";
import { type Access, timeLimit } from "./access.ts";
import { exactArchive, keptArchive, newestArchive, type Publication } from "./charts/archive_cache.ts";
import { chartKey } from "./charts/logins.ts";
import { askRegistry, MANIFEST_TYPES } from "./charts/registry.ts";
import { failNotFound, failToFetch, type Target } from "./fetch_failure.ts";
import { type HttpResponse, requireSuccess } from "./http.ts";
import { withRetries } from "./retry.ts";
import { type Files, readTar, tarEntries, writeTar } from "./tar.ts";
import { gunzip, oncePerRun, refuseOffline, withProgress } from "./transfer.ts";
import { describeRemote, type Remote } from "./vendored.ts";

/** The image is a Helm chart, and the caller would rather have helm pull it. */
export class ImageIsChart extends Error {}

export interface ImageRequest {
  remote: Remote & { version: string };
  /** Whether to take nothing from the cache. */
  afresh: boolean;
  /** Whether to throw `ImageIsChart` for a chart, and leave its layer where it is. */
  refusesChart: boolean;
}

export interface Image {
  digest: string;
  /** The media type of the layer that holds its files. */
  layerType: string;
  files: Files;
  /** The paths of its symbolic links, which are not among the files. */
  links: string[];
}

interface Pull extends Target {
  access: Access;
  /** Whether a cached copy can stand in for an answer. */
  hasCopy: boolean;
}

const CHART_CONFIG = "application/vnd.cncf.helm.config.v1+json";
const CHART_LAYER = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const DOCKER_MANIFEST = "application/vnd.docker.distribution.manifest.v2+json";
const DIGEST = /^sha256:[\da-f]{64}$/;
const TAG = /^\w[\w.+-]{0,127}$/;
const MAX_TAG_PAGES = 100;
/** The time for a question that a cached copy can answer too. */
const BRIEF_SECONDS = 10;

export function pullImage({ remote, afresh, refusesChart }: ImageRequest, access: Access): Promise<Uint8Array> {
  const { url, version } = remote;
  const pull: Pull = { url, action: `pull ${describeRemote(remote)}`, access, hasCopy: false };

  async function lookUp(hasCopy: boolean): Promise<Publication> {
    const manifest = await manifestAt({ ...pull, hasCopy }, version);
    if (refusesChart && isChart(manifest)) throw new ImageIsChart();
    return { id: digestOf(manifest), pull: (key) => keptArchive(key, access, () => withLayer(pull, manifest)) };
  }
  return oncePerRun(access, JSON.stringify(["image", url, version, refusesChart]), async () => {
    if (afresh) return access.offline ? refuseOffline(remote) : (await lookUp(false)).pull(undefined);
    const staysTheSame = DIGEST.test(version) || isVersion(version);
    // The name keeps it apart from a chart at the same URL.
    return (staysTheSame ? exactArchive : newestArchive)({ ...remote, name: "image" }, access, lookUp);
  });
}

/** Fails, as Argo CD does, for an image that has no layer of content or several. */
export async function unpackImage(archive: Uint8Array): Promise<Image> {
  const parts = readTar(archive);
  const manifest = parts.get("manifest.json") ?? fail("the stored image has no manifest");
  const layers = contentLayersOf(manifest);
  const layer = parts.get("layer");
  if (!layer) fail(`the image has ${layers.length} layers that are tar archives, and Argo CD takes exactly one`);
  const tar = layers[0].mediaType.endsWith("gzip") ? await unzipped(layer) : layer;

  // A chart's archive holds one folder, which stands for the whole.
  const pathOf = (name: string): string => name.split("/").filter(isStep).slice(isChart(manifest) ? 1 : 0).join("/");
  const entries = tarEntries(tar).toArray();
  return {
    digest: digestOf(manifest),
    layerType: layers[0].mediaType,
    files: new Map(entries.filter(({ kind }) => kind === "file").map(({ name, content }) => [pathOf(name), content])),
    links: entries.filter(({ kind }) => kind === "link").map(({ name }) => pathOf(name)),
  };
}

function isStep(segment: string): boolean {
  return segment !== "" && segment !== ".";
}

function unzipped(layer: Uint8Array): Promise<Uint8Array> {
  return gunzip(layer, LIMITS.chartBytes).catch((error) =>
    fail(`cannot unpack the image's layer: ${error instanceof Failure ? error.message : "it is no gzip file"}`)
  );
}

/** `revision` is a digest, a tag, or a range of versions among the tags. */
async function manifestAt(pull: Pull, revision: string): Promise<Uint8Array> {
  const isConstraint = isRange(revision) && !isVersion(revision);
  if (DIGEST.test(revision) || TAG.test(revision)) {
    const found = await manifestOf(pull, revision);
    if (found) return found;
  }
  const tag = isConstraint ? highestSatisfying(await tagsOf(pull), revision) : undefined;
  const found = tag === undefined ? undefined : await manifestOf(pull, tag);
  return found ?? failNotFound(pull.url, `${pull.url} has no ${isConstraint ? "version within" : "image"} ${revision}`);
}

async function manifestOf(pull: Pull, reference: string): Promise<Uint8Array | undefined> {
  // A tag cannot hold "+", so "_" is written for it.
  const response = await get(pull, `manifests/${reference.replaceAll("+", "_")}`, 4 * MiB);
  if (response.status === 404) return undefined;
  return DIGEST.test(reference) ? verified(pull, response.body, reference) : response.body;
}

async function tagsOf(pull: Pull): Promise<string[]> {
  const tags: string[] = [];
  for (let page = 0, query = ""; page < MAX_TAG_PAGES; page++) {
    const response = requireSuccess(await get(pull, `tags/list${query}`, 4 * MiB), pull);
    tags.push(...listAt(parsed(response.body), ["tags"]).map((tag) => String(tag).replaceAll("_", "+")));
    const next = /^<[^>?]*(\?[^>]*)>/.exec(response.headers.get("link") ?? "")?.[1];
    if (next === undefined) return tags;
    query = next;
  }
  failToFetch(pull, "other", `its list of tags has more than ${MAX_TAG_PAGES} pages`);
}

async function withLayer(pull: Pull, manifest: Uint8Array): Promise<Uint8Array> {
  const parts: Files = new Map([["manifest.json", manifest]]);
  const [layer, ...others] = contentLayersOf(manifest);
  if (layer && others.length === 0) {
    if (!DIGEST.test(layer.digest)) failToFetch(pull, "other", "its layer has no SHA-256 digest");
    const download = (): Promise<HttpResponse> => get(pull, `blobs/${layer.digest}`, LIMITS.fileBytes);
    const { body } = requireSuccess(await withProgress(pull.access, () => pull.action, download), pull);
    parts.set("layer", verified(pull, body, layer.digest));
  }
  return writeTar(parts);
}

/** Succeeds for status 200 and for 404, which each caller has its own words for. */
function get({ url, action, access, hasCopy }: Pull, path: string, maxBytes: number): Promise<HttpResponse> {
  const target = { url, action };
  const seconds = Math.min(timeLimit(access.env, "http", LIMITS.pullSeconds), hasCopy ? BRIEF_SECONDS : Infinity);
  const key = chartKey(url, access.env, "image", path, String(hasCopy));
  const accept = `${MANIFEST_TYPES}, ${DOCKER_MANIFEST}, */*`;
  return withRetries({ ...target, client: "helm", key, seconds, triesOnce: hasCopy }, access, async () => {
    const response = await askRegistry({ ...target, method: "GET", path, accept, seconds, maxBytes }, access);
    return response.status === 404 ? response : requireSuccess(response, target);
  });
}

function verified(pull: Pull, content: Uint8Array, digest: string): Uint8Array {
  return digestOf(content) === digest
    ? content
    : failToFetch(pull, "other", `the registry sent other bytes for ${digest}`);
}

function digestOf(content: Uint8Array): string {
  return `sha256:${host.sha256(content)}`;
}

function isChart(manifest: Uint8Array): boolean {
  return textAt(parsed(manifest), ["config", "mediaType"]) === CHART_CONFIG;
}

/** Other layers, such as signatures, are passed over. */
function contentLayersOf(manifest: Uint8Array): { mediaType: string; digest: string }[] {
  const isContent = (type: string): boolean => isChart(manifest) ? type === CHART_LAYER : /tar([+.]gzip)?$/.test(type);
  return listAt(parsed(manifest), ["layers"])
    .map((layer) => ({ mediaType: textAt(layer, ["mediaType"]) ?? "", digest: textAt(layer, ["digest"]) ?? "" }))
    .filter(({ mediaType }) => isContent(mediaType));
}

function parsed(json: Uint8Array): unknown {
  try {
    return JSON.parse(decodeOutput(json));
  } catch {
    fail("the registry's answer is not JSON");
  }
}
