import { isMapping } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { nearest } from "../base/nearest.ts";
import { host } from "../host/mod.ts";
import { emitYaml, quote } from "../manifest/emit_yaml.ts";
import { format } from "./format.ts";

const MAX_LABEL_LENGTH = 63;

function textOf(value: unknown, filter: string): string {
  if (typeof value !== "object" && value !== undefined) return String(value);
  fail(`${filter} needs text, not ${Array.isArray(value) ? "a list" : value ? "a mapping" : "none"}`);
}

/** A DNS label. One that had to be cut ends in a hash, so that long names stay apart. */
function slug(text: string): string {
  const words = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().match(/[a-z0-9]+/g);
  const label = words?.join("-") ?? fail("slug needs text that has a letter or a digit");
  if (label.length <= MAX_LABEL_LENGTH) return label;
  return `${label.slice(0, MAX_LABEL_LENGTH - 9).replace(/-$/, "")}-${host.sha256(text).slice(0, 8)}`;
}

function decodeBase64(text: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(Uint8Array.fromBase64(text));
  } catch {
    fail("b64decode needs UTF-8 text in base64");
  }
}

/** Variables are always text, and to the engine "false" is as true as any other. */
function toBoolean(value: unknown): boolean {
  if (typeof value !== "string") return Boolean(typeof value === "object" ? value && Object.keys(value).length : value);
  const [, yes] = /^(?:(true|yes|on|1)|false|no|off|0|)$/i.exec(value.trim()) ??
    fail("bool needs true, yes, on or 1, or else false, no, off or 0");
  return yes !== undefined;
}

/** As in Jinja: text for a URL's path, in which a slash stays, or a mapping as a query. */
function encodeForUrl(value: unknown): string {
  const encode = (it: unknown): string =>
    encodeURIComponent(textOf(it, "urlencode"))
      .replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
  if (!isMapping(value)) return encode(value).replaceAll("%2F", "/");
  return Object.entries(value).map(([key, item]) => `${encode(key)}=${encode(item)}`).join("&");
}

export const ENGINE_FUNCTIONS = ["range", "dict", "namespace", "cycler", "joiner"];

const ENGINE_FILTERS =
  ("abs attr batch capitalize chain count d default dictsort e escape filesizeformat first float " +
    "groupby indent int items join last length lines list lower map max min pluralize pprint reject rejectattr replace " +
    "reverse round safe select selectattr slice sort split string striptags sum title tojson trim truncate unique upper")
    .split(" ");

/** The filters that nyl adds to the engine's, or puts in their place. */
export const FILTERS: Record<string, (...args: unknown[]) => string | boolean> = {
  bool: toBoolean,
  b64encode: (value) => new TextEncoder().encode(textOf(value, "b64encode")).toBase64(),
  b64decode: (value) => decodeBase64(textOf(value, "b64decode")),
  format: (value, ...args) => format(textOf(value, "format"), args, (it) => textOf(it, "format")),
  quote: (value) => quote(textOf(value, "quote")),
  sha256: (value) => host.sha256(textOf(value, "sha256")),
  slug: (value) => slug(textOf(value, "slug")),
  // Text stays on one line, where it is right at any indent.
  toyaml: (value) => typeof value === "string" ? quote(value) : emitYaml(value).slice(0, -1),
  urlencode: encodeForUrl,
};

export const FILTERS_WITH_ARGUMENTS = ["format"];

export const FILTER_NAMES = [...Object.keys(FILTERS), ...ENGINE_FILTERS];

/** The filter that an unknown name is likely a slip for. Helm's b64enc and sha256sum are too far off to be typos. */
export function nearestFilter(name: string): string | undefined {
  const names = FILTER_NAMES.filter((it) => it.length > 1);
  return nearest(name, names) ?? names.find((it) => it.startsWith(name) || name.startsWith(it));
}
