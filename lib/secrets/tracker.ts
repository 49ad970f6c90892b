import { cached, type FieldPath, type Mapping } from "../base/data.ts";
import type { Log } from "../base/log.ts";
import type { Source } from "../manifest/document.ts";
import { isCrd } from "../manifest/identity.ts";
import { type KubeObject, metadataText, type Resource } from "../manifest/resource.ts";
import { decrypt, type KeyAccess } from "./decrypt.ts";
import { placeholdersOf } from "./placeholders.ts";
import type { SopsFile } from "./sops_file.ts";
import { formsOf, fromBase64, MIN_EMBEDDED_LENGTH, partsOf, textsOf, wordsOf } from "./texts.ts";

export interface SecretSettings extends KeyAccess {
  log: Log;
}

/** Something that a render read or made: a text, or the resources that were parsed from one. */
type Output = Pick<Source, "text" | "secret"> | readonly Resource[];

/** Words that say nothing, whichever secret they come from. */
const TRIVIAL = ["", "true", "false", "null"];

/**
 * Opens the SOPS files of one render, and knows which of the render's text is secret.
 *
 * A template or a chart can change a secret in any way, so searching for the decrypted values is not enough. The
 * release is therefore rendered once more with placeholders, and each word that only the real render has is a secret:
 *
 *     template            url: db://{{ secrets.password | upper }}
 *     with placeholders   url: db://C2VJCMV0NDFH
 *     with the key        url: db://HUNTER2-HUNT        so `//HUNTER2-HUNT` is a secret
 */
export class SecretTracker {
  /** The files opened so far, and the keys that are read of each. The empty path stands for all. */
  readonly reads: Map<SopsFile, FieldPath[]> = new Map();
  readonly #settings: SecretSettings;
  readonly #hasKey: boolean;
  /** The opened files' secret values, in the forms that they commonly take. Without the key, their placeholders. */
  readonly #values = new Map<SopsFile, string[]>();
  readonly #derivedWords = new Set<string>();
  /** What the repository's files and the placeholder render have, and is therefore no secret. */
  readonly #public = { words: new Set(TRIVIAL), fields: new Set<string>(), documents: new Set<string>() };
  #uncompared: Output[] = [];
  #placeholderRender: SecretTracker | undefined;

  /** Without `hasKey`, placeholders stand for the secrets. */
  constructor(settings: SecretSettings, hasKey: boolean) {
    this.#settings = settings;
    this.#hasKey = hasKey;
  }

  /** Whether any value has been decrypted. */
  get hasDecrypted(): boolean {
    return this.#hasKey && this.#values.size > 0;
  }

  get openedFiles(): string[] {
    return [...new Set(this.#values.keys().map(({ file }) => file))];
  }

  /** A file's documents, decrypted or with placeholders. Decrypted values are kept out of all later messages. */
  open(file: SopsFile): Mapping[] {
    const [{ log }, hasKey] = [this.#settings, this.#hasKey];
    const documents = hasKey ? decrypt(file, this.#settings) : placeholdersOf(file);
    if (!this.#values.has(file)) {
      const values = cached(secretValues, documents, () => valuesThatDiffer(documents, file.documents, hasKey));
      this.#values.set(file, values);
      if (hasKey) values.filter(({ length }) => length >= MIN_EMBEDDED_LENGTH).forEach(log.hide);
    }
    return documents;
  }

  noteRead(file: SopsFile, keys: FieldPath[] = [[]]): void {
    cached(this.reads, file, () => []).push(...keys);
  }

  /** Keeps an output for the next comparison. Unless its source is marked as secret, it is public. */
  record(output: Output): void {
    this.#uncompared.push(output);
  }

  /** Names the tracker of the same render with placeholders. */
  pairWith(placeholderRender: SecretTracker): void {
    this.#placeholderRender = placeholderRender;
  }

  /** Learns what was made of secrets, from all that this tracker and the paired one have recorded so far. */
  compare(): void {
    const withPlaceholders = this.#placeholderRender ? this.#placeholderRender.#uncompared.splice(0).flat() : [];
    const outputs = this.#uncompared.splice(0).flat();
    const isSecret = (it: typeof outputs[number]): boolean =>
      ("object" in it ? it.document.source : it).secret ?? false;
    for (const output of [...withPlaceholders, ...outputs.filter((it) => !isSecret(it))]) this.#addPublic(output);
    for (const output of outputs.filter(isSecret)) {
      if (!("object" in output)) this.#addDerived(output.text);
      // Parsing undoes escapes and folding, and so gives other words than the text has.
      else if (!this.#isPublicResource(output)) {
        for (const [, text] of textsOf(output.object)) this.#addDerived(text);
      }
    }
  }

  /** Whether `text` holds a secret or something made of one, also in base64. Without the key: a placeholder. */
  holdsSecret(text: string): boolean {
    const holds = (it: string): boolean =>
      wordsOf(it).some((word) => this.#derivedWords.has(word)) ||
      this.#values.values().some((values) => values.some((value) => holdsValue(it, value)));
    return this.#values.size > 0 && (holds(text) || holds(fromBase64(text)));
  }

  /**
   * Whether each word of `text` is also known without the key. Such text gives nothing away even if it equals a secret,
   * as the names of a database's user and of its chart often do.
   */
  isPublic(text: string): boolean {
    return wordsOf(text).every((word) => this.#public.words.has(word));
  }

  /** Whether a key or value of a resource comes from a secret: it holds one, and the placeholder render differs there. */
  comesFromSecret(resource: Resource, path: string, text: string): boolean {
    return !this.#public.fields.has(fieldKey(resource.object, path, text)) && this.holdsSecret(text);
  }

  /** Whether anything in a resource may come from a secret. This is quick, since it looks at no field. */
  mayHoldSecret(resource: Resource): boolean {
    return Boolean(resource.document.source.secret) && !this.#isPublicResource(resource);
  }

  #isPublicResource({ document }: Resource): boolean {
    return this.#public.documents.has(document.text);
  }

  #addPublic(output: Pick<Source, "text"> | Resource): void {
    const { words, fields, documents } = this.#public;
    const addWords = (text: string): void => [...wordsOf(text), ...partsOf(text)].forEach((word) => words.add(word));
    if (!("object" in output)) return addWords(output.text);
    documents.add(output.document.text);
    // CRDs are large, hardly ever hold a secret, and may not have been parsed in full.
    if (isCrd(output.object)) return;
    for (const [path, text] of textsOf(output.object)) {
      addWords(text);
      fields.add(fieldKey(output.object, path, text));
    }
  }

  #addDerived(text: string): void {
    const isNew = (word: string): boolean => !this.#public.words.has(word) && !this.#derivedWords.has(word);
    for (const word of wordsOf(text).filter(isNew)) {
      [...formsOf(word), ...partsOf(word)].filter(isNew).forEach(this.#settings.log.hide);
      this.#derivedWords.add(word);
    }
  }
}

/** A fleet's releases share a few files, so each is searched once. */
const secretValues = new WeakMap<Mapping[], string[]>();

/** The values that stand in `opened` where `encrypted` has ciphertext. */
function valuesThatDiffer(opened: Mapping[], encrypted: Mapping[], decrypted: boolean): string[] {
  const clear = new Set(textsOf(encrypted).map((entry) => entry.join(" ")));
  const values = [...textsOf(opened)].filter((entry) => !clear.has(entry.join(" "))).map(([, text]) => text);
  // The placeholder of a number is an everyday number.
  if (!decrypted) return values.filter((it) => !/^\d/.test(it) && !TRIVIAL.includes(it));
  const decoded = values.map(fromBase64).filter(({ length }) => length >= MIN_EMBEDDED_LENGTH);
  const secrets = [...values, ...decoded].filter((it) => !TRIVIAL.includes(it));
  return [...new Set([...secrets, ...secrets.flatMap(formsOf)])];
}

/** A very short value counts only as a word of its own, or nearly every text would hold it. */
function holdsValue(text: string, value: string): boolean {
  return text.includes(value) &&
    (value.length >= MIN_EMBEDDED_LENGTH || text === value || text.split(/[^\w.-]+/).includes(value));
}

function fieldKey(object: KubeObject, path: string, text: string): string {
  return `${object.kind} ${metadataText(object, "name")} ${path} ${text}`;
}
