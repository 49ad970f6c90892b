import { own } from "../base/data.ts";
import { fail, type Fault, formatPlace } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import { childOf } from "./paths.ts";
import type { Tree } from "./tree.ts";

/** Something outside the repository, as a file asks for it. */
export interface Remote {
  type: keyof typeof EXTENSIONS;
  url: string;
  /** A chart's name, or the folder of a chart or kustomization in a Git repository. */
  name?: string;
  version?: string;
}

/** Brings the content of a remote. With `afresh`, it takes nothing from the cache. */
export type Fetch = (afresh: boolean) => Promise<Uint8Array>;

/** Gives the content of a remote: a vendored copy, or else what `fetch` brings. */
export type Obtain = (remote: Remote, fetch: Fetch) => Promise<Uint8Array>;

// None is that of a manifest, so that no selector takes a vendored file for one.
export const EXTENSIONS = { chart: ".tgz", git: ".tar", kustomization: ".tar", image: ".tar", manifest: ".manifest" };
export const LOCK_EXTENSION = ".lock";
const FORMAT = 1;

export function describeRemote({ type, url, name, version }: Remote): string {
  if (type === "manifest") return `the manifest ${url}`;
  if (type === "image") return `the image ${version} of ${url}`;
  return `the ${type === "kustomization" ? type : "chart"}${name ? ` ${name}` : ""} ${version} of ${url}`;
}

/** The path of a fault inside a remote is not this repository's, so it becomes part of the message. */
export function inRemote({ url }: Remote, { message, hint, fetch, ...place }: Fault): Fault {
  return { message: `in ${url}${place.file ? `, ${formatPlace(place)}` : ""}: ${message}`, hint, fetch };
}

/** The two files that hold a remote in a vendor folder. */
export function vendoredPaths(folder: string, { type, url, name, version }: Remote): { lock: string; content: string } {
  const words = [(name ?? url).split("/").findLast((it) => it !== ""), version].join(" ").match(/[a-z\d]+(\.\d+)*/gi);
  const hash = host.sha256(JSON.stringify([type, url, name ?? "", version ?? ""])).slice(0, 12);
  const stem = childOf(folder, `${(words ?? [type]).join("-").slice(0, 60).toLowerCase()}-${hash}`);
  return { lock: stem + LOCK_EXTENSION, content: stem + EXTENSIONS[type] };
}

export function formatLock({ type, url, name, version }: Remote, content: Uint8Array): string {
  return `${JSON.stringify({ nylVendor: FORMAT, type, url, name, version, sha256: host.sha256(content) }, null, 2)}\n`;
}

/** Undefined for text that is not a lock in this version of the format. */
export function parseLock(text: string): (Remote & { sha256: string }) | undefined {
  try {
    const lock = JSON.parse(text);
    return lock.nylVendor === FORMAT && own(EXTENSIONS, lock.type) && lock.url && lock.sha256 ? lock : undefined;
  } catch {
    return undefined;
  }
}

/** The vendored copy of a remote, checked against its digest; undefined if there is none. */
export function readVendored(tree: Tree, folder: string, remote: Remote): Uint8Array | undefined {
  const { lock, content } = vendoredPaths(folder, remote);
  return tree.remember(`vendored\0${lock}`, (view) => {
    if (!view.kind(lock) && !view.kind(content)) return undefined;
    const hint = "Restore it from Git, or run nyl vendor to fetch it again.";
    for (const file of [lock, content]) if (!view.kind(file)) fail("is missing from the vendor folder", { file, hint });
    const { sha256 } = parseLock(view.text(lock)) ??
      fail(`is not a vendor lock of format ${FORMAT}`, {
        file: lock,
        hint: `${hint} A newer nyl may have written it.`,
      });
    const bytes = view.bytes(content);
    const actual = host.sha256(bytes);
    if (actual !== sha256) fail(`has the digest ${actual}, but its lock says ${sha256}`, { file: content, hint });
    return bytes;
  });
}
