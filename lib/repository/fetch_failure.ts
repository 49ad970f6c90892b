// Why something could not be fetched, as data. "It does not exist" is a fault in the user's files, which Argo CD would
// meet too. Every other cause means "I could not ask", and says nothing about those files.

import { Failure, type Fault, faultsOf, type FetchCause, type FetchProblem, formatOnOneLine } from "../base/fault.ts";
import { parseGitUrl } from "./git/url.ts";

/** What is being fetched. */
export interface Target {
  url: string;
  /** Completes "cannot ...", such as "pull the chart queue 1.0.0 of https://charts.example.com". */
  action: string;
}

/** Each follows the host's name in a sentence. */
const CAUSES: Record<FetchCause, string> = {
  "not-found": "does not have it",
  "no-repository": "has no such repository, or hides it",
  denied: "denies access",
  untrusted: "is not trusted",
  unreachable: "cannot be reached",
  interrupted: "broke off the connection",
  busy: "is overloaded or out of order",
  timeout: "did not answer in time",
  offline: "is not asked under --offline",
  other: "gave no usable answer",
};

/** One short line, which is the same for all that failed for one cause: "charts.example.com cannot be reached". */
export function describeProblem({ host, cause }: FetchProblem): string {
  return `${host} ${CAUSES[cause]}`;
}

/** A fault as the reason why a source is not previewed. Where its cause says enough, many faults give one reason. */
export function asReason(fault: Fault): string {
  const { fetch } = fault;
  return fetch && fetch.cause !== "other" && fetch.cause !== "offline"
    ? describeProblem(fetch)
    : formatOnOneLine(fault);
}

export function problemAt(url: string, cause: FetchCause): FetchProblem {
  return { host: hostOf(url), cause };
}

export function hostOf(url: string): string {
  return URL.parse(url)?.host || parseGitUrl(url)?.host || url;
}

/** Whether the server answered that it does not have what the fault is about. */
export function isNotFound({ fetch }: Fault): boolean {
  return fetch?.cause === "not-found";
}

/** Whether the fault is only that a server could not be asked from here. */
export function isUnavailable({ fetch }: Fault): boolean {
  return fetch !== undefined && fetch.cause !== "not-found";
}

/** The cause of a failed fetch; undefined for anything else that was thrown. */
export function causeOf(error: unknown): FetchCause | undefined {
  return faultsOf(error)[0]?.fetch?.cause;
}

/** Whether the server was not able to answer at all. */
export function isOutage(cause: FetchCause): boolean {
  return cause === "unreachable" || cause === "interrupted" || cause === "busy" || cause === "timeout";
}

/** `details` are the words of git, helm or the server. Where the cause is known they stand below a short message. */
export function failToFetch({ url, action }: Target, cause: FetchCause, details: string): never {
  const fetch = problemAt(url, cause);
  if (cause === "other") throw new Failure([{ message: `cannot ${action}: ${details.trim()}`, fetch }]);
  throw new Failure([{ message: `cannot ${action}: ${describeProblem(fetch)}`, hint: details.trim(), fetch }]);
}

export function failNotFound(url: string, message: string, hint?: string): never {
  throw new Failure([{ message, hint, fetch: problemAt(url, "not-found") }]);
}

/** What a status of HTTP means, where a server that has no such thing is expected to say so. */
export function causeOfStatus(status: number): FetchCause {
  if (status === 404 || status === 410) return "not-found";
  if (status === 401 || status === 403 || status === 407) return "denied";
  return status === 408 || status === 429 || status >= 500 ? "busy" : "other";
}

/** How git, curl and helm print the status of a response. */
const STATUS = /(?:returned error:|\bHTTP(?: code)?|status code| :) ([45]\d\d)\b/;

/**
 * git, ssh and helm exit with one status for every failure, and a runtime's `fetch` throws one type of error, so their
 * words are all that tells the causes apart. The first pattern that matches decides.
 */
const WORDS: [FetchCause, RegExp][] = [
  ["unreachable", /(not|n't|unable to|failed to) (connect|resolve)|connect to host|dial tcp|(dns|tcp connect) error/i],
  ["unreachable", /Connection ?Refused|FailedToOpenSocket|\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED)\b/i],
  ["untrusted", /certificate|Host key verification failed/i],
  ["no-repository", /repository +(not found|does not exist)|not appear to be a git repo|project .* not be found/i],
  ["denied", /Authentication failed|could not read (Username|Password)|Permission denied \(|credential not found/i],
  ["interrupted", /connection (was )?(reset|closed)|ECONNRESET|\bEOF\b|Empty reply|transfer closed|broken pipe/i],
  ["interrupted", /unexpected disconnect|not closed cleanly|non-properly terminated|handshake timeout/i],
  ["interrupted", /reading a body|stream error|Client\.Timeout/i],
];

/** The cause that a program's complaint names. */
export function causeIn(complaint: string): FetchCause {
  // A URL may hold any word, as https://example.com/certificates.git does.
  const words = complaint.replace(/['"]?\w+:\/\/\S+/g, "");
  const status = STATUS.exec(words)?.[1];
  if (status !== undefined) return causeOfStatus(Number(status));
  return WORDS.find(([, pattern]) => pattern.test(words))?.[0] ?? "other";
}

/** As `causeIn`, for a request for a whole repository. Servers tell strangers that a private one does not exist. */
export function causeAtRepository(complaint: string): FetchCause {
  const cause = causeIn(complaint);
  return cause === "not-found" ? "no-repository" : cause;
}
