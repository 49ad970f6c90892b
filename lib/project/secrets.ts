import * as v from "valibot";
import { scratchDir } from "../base/cleanup.ts";
import { cached, isMapping, type Mapping, own } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { outputOf, runProgramSync } from "../base/program.ts";
import { fields, filledText, validate } from "../base/schema.ts";
import { host } from "../host/mod.ts";
import { type Document, parseDocument, placeOfField } from "../manifest/document.ts";
import { parseYaml } from "../manifest/parse_yaml.ts";
import { withoutArgoCdCredentials } from "../source/git/run.ts";
import { dirOf, resolvePath } from "../source/paths.ts";
import type { Tree } from "../source/tree.ts";
import { findUpwards } from "./project.ts";
import type { Session } from "./session.ts";

export const SECRETS_FILES = ["nyl-secrets.yaml", "nyl-secrets.json"];
/** How every placeholder starts. It is base64, so that `b64decode` takes it. */
export const PLACEHOLDER = "c2VjcmV0";
/** Shorter values turn up in ordinary text by chance. */
const MIN_HIDDEN_LENGTH = 3;

/** A SOPS file. Its keys are in clear, and each of its values is ciphertext. */
export interface SecretsFile {
  file: string;
  text: string;
  encrypted: Mapping;
}

/** The secrets that apply to manifests in `dir`; undefined if there are none. */
export function findSecrets(tree: Tree, dir: string): SecretsFile | undefined {
  const config = findUpwards(tree, dir, SECRETS_FILES);
  return config === undefined ? undefined : tree.remember(`secrets\0${config}`, (view) => {
    const document = documentAt(view, config);
    const schema = fields({ type: v.nullable(v.picklist(["sops", "null"])), path: v.optional(filledText) });
    const { type, path } = validate(schema, parseDocument(document).value, (at) => placeOfField(document, at));
    if (type !== "sops") return undefined;
    const file = resolvePath(dirOf(config), path ?? fail("path is missing", { file: config }));
    const secrets = documentAt(view, file);
    const { value } = parseDocument({ ...secrets, source: { ...secrets.source, secret: true } });
    if (!isMapping(own(value, "sops"))) fail("is not a YAML or JSON file that SOPS encrypted", { file });
    const { sops: _metadata, ...encrypted } = value as Mapping;
    return { file, text: secrets.text, encrypted };
  });
}

function documentAt(tree: Tree, file: string): Document {
  const text = tree.text(file);
  return { source: { file, text }, offset: 0, text, portable: false };
}

export function mapLeaves(value: unknown, map: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  if (!isMapping(value)) return map(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, map)]));
}

/** Stand-ins of the right shape and type, which need no key. Text changes when its ciphertext does. */
export function placeholdersOf({ encrypted }: SecretsFile): Mapping {
  return mapLeaves(encrypted, (leaf) => {
    const type = typeof leaf === "string" ? /^ENC\[.*,type:(\w+)\]$/.exec(leaf)?.[1] : undefined;
    if (type === undefined) return leaf;
    if (type === "int" || type === "float") return 1;
    return type === "bool" || PLACEHOLDER + btoa(host.sha256(leaf as string).slice(0, 9));
  }) as Mapping;
}

const decryptedFiles = new Map<string, Mapping>();

/** Runs `sops`, once for each file, and keeps the values out of all later messages. */
export function decrypt({ file, text }: SecretsFile, session: Session): Mapping {
  const values = cached(decryptedFiles, text, () => {
    // A copy, because the file may come from another revision, and so that sops reads no settings from the repository.
    const cwd = scratchDir();
    const name = file.endsWith(".json") ? "secrets.json" : "secrets.yaml";
    host.writeFile(`${cwd}/${name}`, text);
    const env = { ...withoutArgoCdCredentials(session.env) };
    if (env.SOPS_AGE_KEY_FILE?.startsWith("/") === false) {
      env.SOPS_AGE_KEY_FILE = `${session.cwd}/${env.SOPS_AGE_KEY_FILE}`;
    }
    const result = runProgramSync({ program: "sops", args: ["--decrypt", "--output-type", "json", name], env, cwd });
    return parseYaml(outputOf(result, `decrypt ${file}`)).value as Mapping;
  });
  mapLeaves(values, (leaf) => typeof leaf === "boolean" || leaf === null || keepSecret(String(leaf), session));
  return values;
}

function keepSecret(secret: string, session: Session): void {
  for (const form of formsOf(secret)) {
    session.decrypted.add(form);
    session.log.hide(form);
  }
}

/** What a template makes of a secret is one too: each word of its output that the text made without secrets lacks. */
export function keepDerivedSecret(output: string, publicText: string, session: Session): void {
  const wordsOf = (text: string): Set<string> => new Set(text.split(/[\s"',:[\]{}]+/));
  for (const word of wordsOf(output).difference(wordsOf(publicText))) keepSecret(word, session);
}

/** The ways in which a message may quote a secret. */
export function formsOf(secret: string): string[] {
  if (secret.length < MIN_HIDDEN_LENGTH) return [];
  const lines = secret.split("\n").map((line) => line.trim());
  const json = JSON.stringify(secret).slice(1, -1);
  const goJson = json.replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`);
  const encoded = [json, goJson, new TextEncoder().encode(secret).toBase64()];
  return [secret, ...lines, ...encoded].filter((form) => form.length >= MIN_HIDDEN_LENGTH);
}
