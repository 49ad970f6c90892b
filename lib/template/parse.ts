import { type Fault, faultsOf } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { SEPARATOR_LINE } from "../manifest/document.ts";
import { commentReader } from "./comments.ts";
import { type Expression, parseExpression } from "./expression.ts";
import { FILTER_NAMES, nearestFilter } from "./filters.ts";
import { marker, markersIn } from "./markers.ts";
import { helmSpellingIn, isGoKeyword, isGoTemplate, isOurs, tagCodeAt } from "./ownership.ts";
import { type Scalar, scalarsIn } from "./scalars.ts";
import { isKeyword, parseStatement } from "./statement.ts";
import { tokenize, Tokens } from "./tokens.ts";
import { type Broken, type Print, replaceSpans, type Tag, type Template } from "./tree.ts";

const RAW_FILE = /^\s*(---\s+)?#[ \t]*nyl:[ \t]*raw(?!\S)/;
/** The start of a tag, or of what may be a YAML comment. In `{{{ key }}: 1}` the first brace is YAML's. */
const OPENER = /(?<!\$)\{(?:\{(?!\{[^"'])|[%#])[-+]?|(?<![^\s}])#/g;
const SHORT_TAG = /\{\{[^}]{0,200}\}\}|\{%[^%]{0,200}%\}/y;
const MAX_KNOWN_TAGS = 2000;
const END_RAW = /\{%[-+]?\s*endraw\s*[-+]?%\}/g;

/** Braces in a file, before it is known whose they are. */
interface Candidate {
  start: number;
  end: number;
  /** What they are if they are ours. Undefined for a Go template. */
  tag?: Tag;
  /** For a `{{ }}`, its inside without texts. */
  code?: string;
  /** Whether they are ours in any document, and so make theirs a template. */
  isCertain?: boolean;
  followsHash?: boolean;
  /** The YAML scalar that they stand in. */
  scalar?: Scalar;
}

/** Whether a file has anything that might be a tag. Most have not. */
export function mayHaveTags(text: string): boolean {
  return /\{[{%#]/.test(text) && !RAW_FILE.test(text);
}

/** Whether a file has anything that might be an `include` or an import. */
export function mayUseFiles(text: string): boolean {
  return /\{%[-+]?\s*(?:include|import|from)\b/.test(text) && !RAW_FILE.test(text);
}

/**
 * Finds our tags in a file. It never fails: a tag with a fault becomes a `Broken` one. `inherited` are the names that the
 * file gets from one that includes it.
 */
export function parseTemplate(text: string, inherited: Iterable<string> = []): Template {
  const template: Template = { text, tags: [], foreign: [] };
  if (!mayHaveTags(text)) return template;
  const candidates = findCandidates(text);
  const binds = candidates.flatMap(({ tag }) => tag?.type === "statement" ? tag.statement.binds : []);
  const bound = new Set([...inherited, ...binds]);
  for (const it of candidates) {
    if (!it.tag || it.code === undefined) continue;
    it.isCertain ||= isOurs(it.code, text.slice(it.start, it.end), it.tag.type === "print", bound);
  }
  const needsPlace = candidates.some((it) => it.tag && it.code !== undefined && (it.followsHash || !it.isCertain));
  if (needsPlace) findScalars(text, candidates);
  const inComment = (it: Candidate): boolean => needsPlace && it.code !== undefined && !it.scalar;

  for (const document of byDocument(text, candidates)) {
    const goScalars = new Set(document.filter(({ tag }) => !tag).map(({ scalar }) => scalar));
    const isGo = ({ tag, isCertain, code, scalar }: Candidate): boolean =>
      !tag || (!isCertain && code !== undefined && goScalars.size > 0 && isGoKeyword(code)) ||
      (!isCertain && tag.type === "print" && isGoText(tag.expression, goScalars.has(scalar)));
    const { possible = [], go = [] } = Object.groupBy(document, (it) => isGo(it) ? "go" : "possible");
    for (const it of go) if (!inComment(it)) template.foreign.push(it);
    const isTemplate = possible.some((it) => it.isCertain && !inComment(it));
    for (const it of possible) {
      const tag = it.tag!;
      if (inComment(it)) {
        if (isTemplate && tag.type === "print") template.tags.push({ ...tag, inComment: true });
      } else if (isTemplate || tag.type === "comment") template.tags.push(tag);
      else if (tag.type === "print") template.foreign.push(tag);
    }
  }
  template.foreign.sort((a, b) => a.start - b.start);
  return template;
}

/** Go's `{{ "\t" }}` is Jinja too, so it is Go only among Go templates. `{{ "60" | humanize }}` is always Go. */
function isGoText(expression: Expression, amongGo: boolean): boolean {
  if (expression.type === "literal") return amongGo && expression.written.startsWith('"');
  if (expression.type !== "filter" || FILTER_NAMES.includes(expression.name)) return false;
  return isGoText(expression.subject, amongGo || nearestFilter(expression.name) === undefined);
}

function findCandidates(text: string): Candidate[] {
  const candidates: Candidate[] = [];
  const commentAt = commentReader(text);
  let endOfHashLine = 0;
  // Braces that lead nowhere are read again from the next opener on, which must not take quadratic time.
  let allowance = 10 * text.length + 10_000_000;
  OPENER.lastIndex = 0;
  for (let match; (match = OPENER.exec(text));) {
    const { 0: open, index: start } = match;
    if (open === "#") {
      if (start >= endOfHashLine) endOfHashLine = text.indexOf("\n", start) + 1 || text.length;
      continue;
    }
    if (allowance < 0 || candidates.length >= LIMITS.templateTags) {
      const message = `the template has too many tags${allowance < 0 ? " that are not closed" : ""}`;
      return [...candidates, { ...broken(start, { message }, text.length), isCertain: true }];
    }
    const followsHash = start < endOfHashLine;
    // A tag in a YAML comment ends with its line.
    const [candidate, reached] = open[1] === "#"
      ? commentCandidate(text, start, commentAt(start))
      : tagAt(followsHash && open[1] === "{" ? text.slice(0, endOfHashLine) : text, start, open);
    if (candidate) candidates.push(followsHash ? { ...candidate, followsHash } : candidate);
    OPENER.lastIndex = candidate?.end ?? start + 2;
    allowance -= reached - OPENER.lastIndex;
  }
  return candidates;
}

/** What was found at an opener, and how far the text was read to find that out. */
type Reading = [candidate: Candidate | undefined, reached: number];

function broken(start: number, fault: Fault, end: number = start + 2, keyword?: string): Candidate & { tag: Broken } {
  return { start, end, tag: { type: "broken", start, end, fault, keyword } };
}

function notClosed(open: string): Fault {
  return { message: `the tag that starts with ${open} is not closed` };
}

function parseAll<T>(tokens: Tokens, parse: (tokens: Tokens) => T): T {
  const parsed = parse(tokens);
  return tokens.peek() ? tokens.refuse() : parsed;
}

/** A fleet's releases repeat a few tags thousands of times, so each that parses is kept, by its text. */
const knownTags = new Map<string, Candidate & { tag: Tag }>();

function tagAt(text: string, start: number, open: string): Reading {
  SHORT_TAG.lastIndex = start;
  const written = SHORT_TAG.exec(text)?.[0] ?? "";
  const end = start + written.length;
  const known = knownTags.get(written);
  if (known) {
    return [{ start, end, code: known.code, isCertain: known.isCertain, tag: { ...known.tag, start, end } }, end];
  }

  const reading = open[1] === "{" ? printAt(text, start, open) : statementAt(text, start, open);
  const [candidate] = reading;
  const tag = candidate?.tag;
  if (tag?.end === end && (tag.type === "print" || tag.type === "statement")) {
    if (knownTags.size >= MAX_KNOWN_TAGS) knownTags.clear();
    knownTags.set(written, { ...candidate!, tag });
  }
  return reading;
}

function printAt(text: string, start: number, open: string): Reading {
  const { tokens, close, end } = tokenize(text, start, open);
  const inside = tagCodeAt(close ? text.slice(0, end) : text, start + open.length);
  const { code } = inside;
  const reached = Math.max(end, inside.reached);
  if (isGoTemplate(code)) {
    const name = helmSpellingIn(code);
    if (!name) return [{ start, end: inside.end ?? start + 2, code }, reached];
    const fault = { message: `".${name}" is Helm's way of writing ${name}`, hint: "Drop the dot." };
    return [{ ...broken(start, fault), code, isCertain: true }, reached];
  }
  if (!close) {
    const stray = inside.end && /[^\w()[\]{}"']$/.test(tokens.at(-1)?.text ?? "") && tokens.at(-1)!.text;
    const fault = stray ? { message: `syntax error: unexpected ${stray}` } : notClosed(open);
    return [{ ...broken(start, fault), code }, reached];
  }
  try {
    const expression = parseAll(new Tokens(text, tokens), parseExpression);
    const tag: Print = { type: "print", start, end, expression, open, close };
    return [{ start, end, code, tag, isCertain: isOurs(code, text.slice(start, end), true, new Set()) }, end];
  } catch (error) {
    return [{ ...broken(start, faultsOf(error)[0]), code }, reached];
  }
}

function statementAt(text: string, start: number, open: string): Reading {
  const { tokens, close, end } = tokenize(text, start, open);
  const keyword = tokens[0]?.type === "name" ? tokens[0].text : "";
  if (!close) return [{ ...broken(start, notClosed(open), undefined, keyword), isCertain: isKeyword(keyword) }, end];
  if (keyword === "raw") {
    END_RAW.lastIndex = end;
    const span = { start, end: END_RAW.test(text) ? END_RAW.lastIndex : text.length };
    return [{ ...span, tag: { type: "raw", ...span }, isCertain: true }, span.end];
  }
  try {
    const statement = parseAll(new Tokens(text, tokens), (it) => parseStatement(it.take("name").text, it));
    const tag: Tag = { type: "statement", start, end, keyword, statement, open, close };
    return [{ start, end, tag, isCertain: true }, end];
  } catch (error) {
    return [{ ...broken(start, faultsOf(error)[0], end, keyword), isCertain: keyword !== "" }, end];
  }
}

function commentCandidate(text: string, start: number, end: number | "text" | "ambiguous"): Reading {
  if (typeof end === "number") return [{ start, end, tag: { type: "comment", start, end } }, end];
  if (end === "text") return [undefined, start + 2];
  const fault = {
    message: "it is not clear whether {# starts a comment here, which would end at a later #}",
    hint: "For a comment, start a line with {# and a space.",
  };
  return [{ ...broken(start, fault), isCertain: true }, text.indexOf("#}", start)];
}

/** Notes for each `{{ }}` the YAML scalar that it is written in. One that is in none is in a YAML comment. */
function findScalars(text: string, candidates: Candidate[]): void {
  const skeleton = replaceSpans(text, candidates, ({ tag, code, start, end }, index) => {
    if (code !== undefined) return marker(index);
    if (tag?.type === "raw") return text.slice(text.indexOf("%}", start) + 2, end).replace(END_RAW, "");
    return tag?.type === "broken" ? text.slice(start, end) : "";
  });
  for (const scalar of scalarsIn(skeleton)) {
    for (const { index, start } of markersIn(skeleton, scalar.start, scalar.end)) {
      candidates[index].scalar = scalar;
      // YAML takes a value that starts with `{{` for a mapping, so no other program can have meant it.
      candidates[index].isCertain ||= scalar.style === "plain" && start === scalar.start;
    }
  }
}

function byDocument(text: string, candidates: Candidate[]): Candidate[][] {
  const documents: Candidate[][] = [];
  candidates.forEach((candidate, index) => {
    const isFirst = index === 0 || SEPARATOR_LINE.test(text.slice(candidates[index - 1].end, candidate.start));
    if (isFirst) documents.push([]);
    documents.at(-1)!.push(candidate);
  });
  return documents;
}
