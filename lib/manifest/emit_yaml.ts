import type { Mapping } from "../base/data.ts";
import { resolvePlain } from "./scalar.ts";

// Our own writer, because emitting is most of the cost of a large render, and because what has to be quoted depends
// on the readers: Kubernetes first, but YAML 1.1 and 1.2 libraries too.

/** Starts with a letter or a slash, and holds nothing that YAML gives a meaning to. */
const PLAIN = /^[A-Za-z_/](?:[\w./=@+;,()-]|[: ](?=[\w/(]))*$/;
/** A literal block can hold these lines as they are. */
// deno-lint-ignore no-control-regex
const UNFIT_FOR_BLOCK = /^\s|[ \t]\n|[ \t]$|\n\n$|[\x00-\x08\x0b-\x1f\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/;
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** YAML allows no longer key without `?`. */
const MAX_KEY_LENGTH = 1000;

/** Text in double quotes, which YAML and JSON read alike. */
export function quote(text: string): string {
  return escapeUnprintable(JSON.stringify(text));
}

/** JSON without the characters that YAML takes for line breaks or does not allow. */
export function escapeUnprintable(json: string): string {
  return json.replace(UNPRINTABLE, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Text on one line, in quotes unless it is read as the same text without. */
export function emitInline(text: string): string {
  return text.length < 4096 && PLAIN.test(text) && resolvePlain(text) === undefined ? text : quote(text);
}

/** Text as a value: a literal block with that indent if it has several lines that a block can hold. */
export function emitText(text: string, indent: string): string {
  if (!text.includes("\n") || UNFIT_FOR_BLOCK.test(text)) return emitInline(text);
  const [header, lines] = text.endsWith("\n") ? ["|", text.slice(0, -1)] : ["|-", text];
  return `${header}\n${lines.replace(/^(?=.)/gm, indent || "  ")}`;
}

function scalar(value: unknown, indent: string): string {
  if (typeof value === "string") return emitText(value, indent);
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "[]" : "{}";
  // YAML 1.1 takes 1e+21 for text.
  return typeof value === "number" ? String(value).replace(/^(-?\d)e/, "$1.0e") : String(value ?? null);
}

/** What was last written at one path of a document. Generated documents differ at only a few paths. */
interface Slot {
  /** The dash or the key, and the indent of what is below it. */
  lead: string;
  inner: string;
  slots: Map<string | number, Slot>;
  value: unknown;
  text: string;
}

const newSlot = (lead: string, inner: string): Slot => ({ lead, inner, slots: new Map(), value: undefined, text: "" });

function entry(parent: Slot, key: string | number, value: unknown): string {
  let slot = parent.slots.get(key);
  if (!slot) parent.slots.set(key, slot = newSlot(leadOf(key, parent.inner), `${parent.inner}  `));
  else if (slot.value === value) return slot.text;
  const { lead, inner } = slot;
  const nested = block(value, slot);
  slot.value = value;
  if (!nested) return slot.text = `${lead} ${scalar(value, inner)}\n`;
  return slot.text = typeof key === "number" ? `${lead} ${nested}` : `${lead}\n${inner}${nested}`;
}

function leadOf(key: string | number, indent: string): string {
  if (typeof key === "number") return "-";
  const name = emitInline(key);
  return name.length > MAX_KEY_LENGTH ? `? ${name}\n${indent}:` : `${name}:`;
}

/** The lines of a mapping or list, the first without its indent; empty if `value` fits after a key. */
function block(value: unknown, slot: Slot): string {
  if (typeof value !== "object" || value === null) return "";
  // Joining a list here would copy each line once for every level above it.
  let text = "";
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) text += (text && slot.inner) + entry(slot, index, value[index]);
  } else {
    for (const key of Object.keys(value)) {
      const child = (value as Mapping)[key];
      if (child !== undefined) text += (text && slot.inner) + entry(slot, key, child);
    }
  }
  return text;
}

/** Makes an `emitYaml` for a run of similar documents, whose parts must not change while it is in use. */
export function yamlEmitter(): (value: unknown) => string {
  const top = newSlot("", "");
  return (value) => block(value, top) || `${scalar(value, "")}\n`;
}

/** One YAML document that Kubernetes reads as exactly `value`. Keys whose value is undefined are left out. */
export function emitYaml(value: unknown): string {
  return yamlEmitter()(value);
}
