import { fail } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { resolvePlain } from "../manifest/scalar.ts";
import { marker, markersIn, withoutLineMarkers } from "./markers.ts";
import { type Print, replaceSpans } from "./tree.ts";

/** What one tag printed. */
export interface Printed {
  text: string;
  /** For what is not text, the YAML that stands for it where it is a whole unquoted value. */
  yaml?: string;
  /** The tag, if it was not evaluated because it is written in a YAML comment. `text` is then the tag itself. */
  skipped?: Print;
}

/** Text that came from a variable. Variables have no types, so what can only be a boolean or a number is one. */
export function untyped(text: string): Printed {
  const isBare = /^(?:true|false|-?\d+(?:\.\d+)?)$/.test(text) && String(resolvePlain(text)) === text;
  return { text, yaml: isBare ? text : undefined };
}

/** The values that the markers of one render stand for. */
export class PrintedValues {
  readonly #values: Printed[] = [];
  readonly #maxLength: number;
  #length: number = 0;
  /**
   * The skipped tags whose value turned out to be needed. A macro's `# {{ host }}` looks like a YAML comment, but is
   * text once the macro is printed into a block scalar.
   */
  readonly missed = new Set<Print>();

  constructor(templateLength: number) {
    this.#maxLength = templateLength + LIMITS.templateGrowth;
  }

  /** Keeps a value, and returns its marker. */
  add(value: Printed): string {
    this.refuseLength(this.#length += value.text.length);
    return marker(this.#values.push(value) - 1);
  }

  at(index: number): Printed {
    const value = this.#values[index] ?? { text: marker(index) };
    if (value.skipped) this.missed.add(value.skipped);
    return value;
  }

  /** What a marker leaves in a YAML comment: never a value. */
  inComment(index: number): string {
    return this.#values[index]?.skipped ? this.#values[index].text.replaceAll("\n", " ") : "";
  }

  /** Part of a skeleton as plain text, for a filter or a comparison that is given the output of a macro. */
  toText(skeleton: string): string {
    if (!skeleton.includes("\0")) return skeleton;
    const text = withoutLineMarkers(skeleton);
    let length = 0;
    return replaceSpans(text, markersIn(text, 0, text.length), ({ index }) => {
      this.refuseLength(length += this.at(index).text.length);
      return this.at(index).text;
    });
  }

  refuseLength(length: number): void {
    if (length > this.#maxLength) fail(`the template adds more than ${LIMITS.templateGrowth / MiB} MiB of text`);
  }
}
