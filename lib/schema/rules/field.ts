import { type FieldPath, formatField, isMapping, own } from "../../base/data.ts";
import { type FieldOptions, holdsPlaceholder } from "../fields.ts";
import { type Details, type Objection, objectionAt } from "../objection.ts";

/** What all the fields of one object share. */
interface Findings extends Pick<FieldOptions, "isPlaceholder"> {
  objections: Objection[];
}

/** One place in an object whose values have the right types. As in Go, an absent value reads as an empty one. */
export class Field {
  readonly value: unknown;
  readonly #findings: Findings;
  readonly #parent: Field | undefined;
  readonly #step: string | number;

  private constructor(value: unknown, findings: Findings, parent?: Field, step: string | number = "") {
    this.value = value ?? undefined;
    this.#findings = findings;
    this.#parent = parent;
    this.#step = step;
  }

  static of(object: unknown, findings: Findings): Field {
    return new Field(object, findings);
  }

  /** The field with this name, or the one that further names lead to from there. */
  at(name: string, ...further: string[]): Field {
    let field = new Field(own(this.value, name), this.#findings, this, name);
    for (const step of further) field = field.at(step);
    return field;
  }

  get path(): FieldPath {
    return this.#parent ? [...this.#parent.path, this.#step] : [];
  }

  /** The path as people write it. */
  get name(): string {
    return formatField(this.path);
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  /** Whether the value is absent, or is false, zero, an empty text or an empty list. A mapping never counts. */
  get isEmpty(): boolean {
    return Array.isArray(this.value) ? this.value.length === 0 : !this.value;
  }

  get text(): string {
    return typeof this.value === "string" ? this.value : "";
  }

  get number(): number {
    return typeof this.value === "number" || typeof this.value === "bigint" ? Number(this.value) : 0;
  }

  /** A null among them reads as an item with nothing in it. */
  get items(): Field[] {
    return Array.isArray(this.value)
      ? this.value.map((item, index) => new Field(item, this.#findings, this, index))
      : [];
  }

  /** Without the nulls, which kubectl drops. */
  get entries(): [key: string, value: Field][] {
    const keys = isMapping(this.value) ? Object.keys(this.value) : [];
    return keys.map((key): [string, Field] => [key, this.at(key)]).filter(([, field]) => field.isSet);
  }

  /** Whether a mapping has a key, if only with a null, which server-side apply keeps as an empty value. */
  has(key: string): boolean {
    return own(this.value, key) !== undefined;
  }

  /** Those of some fields that are not empty. */
  given(names: readonly string[]): string[] {
    return names.filter((name) => this.has(name) && !this.at(name).isEmpty);
  }

  /** `what` goes on from the field's name: "must be at least 1". */
  refuse(what: string, details?: Details): void {
    if (typeof this.value !== "object" && this.#findings.isPlaceholder(this.value)) return;
    this.#findings.objections.push(objectionAt(this.path, what, details));
  }

  /** Refuses the value because of another field's. */
  conflictWith(other: Field, what: string, details?: Details): void {
    if (holdsPlaceholder([this.value, other.value], this.#findings)) return;
    this.refuse(what, { rule: "conflicting-fields", ...details });
  }

  /** Refuses the field for being absent or empty. `when` says what makes it necessary. */
  refuseAsMissing(when?: string, details?: Details): void {
    const what = this.isSet ? "is empty" : "is missing";
    this.refuse(when ? `${what}, and is needed ${when}` : what, { rule: "missing-field", ...details });
  }

  /** Gives the same details to all that `work` objects to. */
  qualifying(details: Details, work: () => void): void {
    const { objections } = this.#findings;
    const count = objections.length;
    work();
    for (const objection of objections.slice(count)) Object.assign(objection, details);
  }
}
