// Reads the small part of the shell's language that plain plugin commands are written in. Nothing here runs anything,
// and whatever is outside that part is `Unrecognised`.

import { fail } from "../../../base/fault.ts";
import { nameOf } from "../../../repository/paths.ts";

/** A command is not one whose meaning nyl knows exactly. The message completes "because ...". */
export class Unrecognised extends Error {}

export interface Variables {
  /** Those that Argo CD gives the plugin. */
  given: Record<string, string>;
  /** Whether the shell fails for one that is not set, as after `set -u`. */
  isStrict: boolean;
}

type Part =
  | { kind: "text"; text: string }
  | { kind: "variable"; name: string; fallback: string | undefined; isQuoted: boolean };

/** One word as it is written. `<(echo "$VALUES")` is a word that stands for a file. */
export type Word = { kind: "word"; parts: Part[] } | { kind: "file"; command: Command };

export interface Command {
  program: string;
  words: Word[];
  /** Whether its standard output is thrown away, or sent to standard error. */
  isSilent: boolean;
}

/** Commands that are joined by `|`. */
export type Pipeline = Command[];

/** An argument as its program receives it: text, or the content of a file that the shell makes. */
export type Argument = string | { content: string };

const SHELLS = ["sh", "bash", "ash", "dash"];

/** The pipelines that a plugin's command runs, one after the other. */
export function pipelinesOf([program, ...args]: readonly string[]): Pipeline[] {
  if (program === undefined) return [];
  if (!SHELLS.includes(nameOf(program))) {
    return [[{ program: programName(program), words: args.map(literal), isSilent: false }]];
  }
  const script = args.at(-1) ?? "";
  if (!/^(-[eux]+ |-[eux]*o (pipefail|errexit|nounset) )*-[eux]*c[eux]*$/.test(args.slice(0, -1).join(" "))) {
    throw new Unrecognised("it runs a script that nyl cannot see");
  }
  return new ScriptReader(script).pipelines();
}

/** The arguments that some words become. */
export function expand(words: readonly Word[], variables: Variables): Argument[] {
  return words.flatMap((word): Argument[] =>
    word.kind === "file" ? [{ content: printedBy(word.command, variables) }] : fieldsOf(word.parts, variables)
  );
}

/** What an `echo` of one word prints. */
export function printedBy({ program, words }: Command, variables: Variables): string {
  const [text, ...more] = program === "echo" ? expand(words, variables) : [];
  if (typeof text !== "string" || more.length > 0) throw new Unrecognised(`it reads what ${program} prints`);
  // One shell's echo takes these for escapes or options, and another's does not.
  if (/\\|^-[neE]+$/.test(text)) throw new Unrecognised("it echoes text with a backslash, on which shells differ");
  return `${text}\n`;
}

/** The text of a word that has no variable in it. */
export function literalOf(word: Word): string | undefined {
  if (word.kind === "file") return undefined;
  const texts = word.parts.map((part) => part.kind === "text" ? part.text : undefined);
  return texts.includes(undefined) ? undefined : texts.join("");
}

function literal(text: string): Word {
  return { kind: "word", parts: [{ kind: "text", text }] };
}

/** A relative path would lead into the repository, so only a name or an absolute path can be a known program. */
function programName(written: string): string {
  return written.startsWith("/") ? nameOf(written) : written;
}

/** The shell splits the value of a variable that is not in quotes at its spaces. */
function fieldsOf(parts: readonly Part[], variables: Variables): string[] {
  const fields: string[] = [];
  let current: string | undefined;
  for (const part of parts) {
    const value = part.kind === "text" ? part.text : valueOf(part, variables);
    if (part.kind === "text" || part.isQuoted) {
      current = (current ?? "") + value;
      continue;
    }
    if (/[*?[]/.test(value)) throw new Unrecognised(`$${part.name} holds a wildcard, and is not in quotes`);
    for (const [index, piece] of value.split(/[ \t\n]+/).entries()) {
      if (index > 0 && current !== undefined) fields.push(current);
      if (index > 0) current = undefined;
      if (piece !== "") current = (current ?? "") + piece;
    }
  }
  return current === undefined ? fields : [...fields, current];
}

function valueOf({ name, fallback }: Extract<Part, { kind: "variable" }>, variables: Variables): string {
  if (Object.hasOwn(variables.given, name)) return variables.given[name] || (fallback ?? "");
  // A variable that an Application could set is unset if it does not. Any other may be set in the sidecar.
  if (!/^(ARGOCD_ENV|PARAM)_/.test(name)) throw new Unrecognised(`only its sidecar knows $${name}`);
  if (fallback === undefined && variables.isStrict) fail(`the plugin's command needs $${name}, which is not set`);
  return fallback ?? "";
}

const BLANKS = /(?:[ \t]|\\\n)*/y;
const BLANK_LINES = /(?:\s|\\\n|#.*)*/y;
const SEPARATOR = /&&|;|\n|#.*|$/y;
const PIPE = /\|(?!\|)/y;
const REDIRECTION = /([12]?)> *(?:\/dev\/null|&2)(?![^\s;&|])/y;
const PLAIN = /[\w@%+=:,./-]+/y;
const SINGLE_QUOTED = /'([^']*)'/y;
const ESCAPED = /\\([^\n])/y;
const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::-([\w@%+=:,./-]*))?\})/y;
const IN_DOUBLE_QUOTES = /\\([$`"\\])|([^$`"\\]+|\\(?!\n))/y;

class ScriptReader {
  readonly #script: string;
  #at = 0;

  constructor(script: string) {
    this.#script = script;
  }

  pipelines(): Pipeline[] {
    const pipelines: Pipeline[] = [];
    while (this.#take(BLANK_LINES) && this.#at < this.#script.length) {
      const pipeline = [this.#command()];
      while (this.#take(PIPE) && this.#take(BLANK_LINES)) pipeline.push(this.#command());
      if (!this.#take(SEPARATOR)) this.#refuse();
      pipelines.push(pipeline);
    }
    return pipelines;
  }

  #command(): Command {
    const words: Word[] = [];
    let isSilent = false;
    while (this.#take(BLANKS)) {
      const redirection = this.#take(REDIRECTION);
      if (redirection) {
        isSilent ||= redirection[1] !== "2";
        continue;
      }
      const word = this.#word();
      if (!word) break;
      words.push(word);
    }
    const [first, ...rest] = words;
    const program = (first && literalOf(first)) ?? this.#refuse();
    return { program: programName(program), words: rest, isSilent };
  }

  #word(): Word | undefined {
    if (this.#take(/<\((?=\s*echo )/y)) {
      const command = this.#command();
      return this.#take(/\)/y) ? { kind: "file", command } : this.#refuse();
    }
    const parts: Part[] = [];
    for (let next = this.#parts(); next.length > 0; next = this.#parts()) parts.push(...next);
    // A `#` inside a word starts no comment, and neither does a line that goes on start another word.
    if (parts.length > 0 && this.#take(/(?=#|\\\n\S)/y)) this.#refuse();
    return parts.length > 0 ? { kind: "word", parts } : undefined;
  }

  #parts(): Part[] {
    const text = this.#take(PLAIN)?.[0] ?? this.#take(SINGLE_QUOTED)?.[1] ?? this.#take(ESCAPED)?.[1];
    if (text !== undefined) return [{ kind: "text", text }];
    if (!this.#take(/"/y)) return this.#variable(false);

    const parts: Part[] = [{ kind: "text", text: "" }];
    while (!this.#take(/"/y)) {
      const match = this.#take(IN_DOUBLE_QUOTES);
      const [part] = match ? [{ kind: "text", text: match[1] ?? match[2] } as const] : this.#variable(true);
      parts.push(part ?? this.#refuse());
    }
    return parts;
  }

  #variable(isQuoted: boolean): Part[] {
    const match = this.#take(VARIABLE);
    return match ? [{ kind: "variable", name: match[1] ?? match[2], fallback: match[3], isQuoted }] : [];
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#script);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #refuse(): never {
    const rest = this.#script.slice(this.#at, this.#at + 30).split("\n")[0];
    throw new Unrecognised(`nyl does not read the shell's syntax at "${rest}"`);
  }
}
