/** JSON, YAML, Base64 and hashes. The functions for YAML are Argo CD's: unlike Helm's, they fail on bad input. */

import { isMapping } from "../../base/data.ts";
import { fail, messageOf } from "../../base/fault.ts";
import { decodeBase64 } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import { readYaml } from "../read_yaml.ts";
import { unsupported } from "../unsupported.ts";
import { define, type Functions } from "./function.ts";
import { toYaml } from "./to_yaml.ts";
import { fromJsonValue, sortedEntries } from "./values.ts";

export const encodingFunctions: Functions = {
  toJson: define(["data"], (value) => escapeInJson(toJson(value), /[<>&\u2028\u2029]/g)),
  toPrettyJson: define(["data"], (value) => escapeInJson(toJson(value, "\n"), /[<>&\u2028\u2029]/g)),
  toRawJson: define(["data"], (value) => escapeInJson(toJson(value), /[\u2028\u2029]/g)),
  fromJson: define(["string"], (text) => parseJson(text, () => null)),
  mustFromJson: define(["string"], (text) => parseJson(text, (reason) => fail(reason))),
  toYaml: define(["data"], toYaml),
  fromYaml: define(["string"], (text) => {
    const value = fromJsonValue(readYaml(text) ?? {});
    return isMapping(value) ? value : fail("the YAML is not a mapping");
  }, (text) => text.length),
  fromYamlArray: define(["string"], (text) => {
    const value = fromJsonValue(readYaml(text) ?? []);
    return Array.isArray(value) ? value : fail("the YAML is not a list");
  }, (text) => text.length),
  b64enc: define(["string"], (text) => new TextEncoder().encode(text).toBase64()),
  b64dec: define(["string"], (text) => {
    // Sprig would print its error message in the place of the text.
    return decodeBase64(text) ?? unsupported("b64dec is given text that is not Base64");
  }),
  sha256sum: define(["string"], (text) => host.sha256(text)),
  adler32sum: define(["string"], (text) => {
    let [low, high] = [1, 0];
    for (const byte of new TextEncoder().encode(text)) high = (high + (low = (low + byte) % 65521)) % 65521;
    return String(high * 65536 + low);
  }),
};

/** With sorted keys, as Go writes it. `newline` is what starts a line at this depth, or empty for one line. */
function toJson(value: unknown, newline: string = ""): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const inner = newline && `${newline}  `;
  const items = isMapping(value)
    ? sortedEntries(value).map(([key, child]) => `${JSON.stringify(key)}:${newline && " "}${toJson(child, inner)}`)
    : (value as unknown[]).map((item) => toJson(item, inner));
  const body = items.length === 0 ? "" : inner + items.join(`,${inner}`) + newline;
  return isMapping(value) ? `{${body}}` : `[${body}]`;
}

function escapeInJson(json: string, characters: RegExp): string {
  return json.replace(characters, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function parseJson(text: string, otherwise: (reason: string) => unknown): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    return otherwise(messageOf(error));
  }
}
