import { heedSignals } from "./cleanup.ts";

/** A place in the user's files. `file` is relative to its repository. */
export interface Place {
  file?: string;
  line?: number;
}

/** Something that is wrong, in words for the person who has to mend it. */
export interface Fault extends Place {
  message: string;
  /** What to do about it. */
  hint?: string;
  /** Set if the fault is that something could not be fetched. */
  fetch?: FetchProblem;
  /** Set if all that is wrong is that a path annotation does not cover a file. */
  isUnwatched?: true;
  /** Set if all that is wrong is a template's undefined name, which a cluster's variables or a profile could define. */
  undefinedIn?: "env" | "values";
}

/** repository/fetch_failure.ts tells the causes apart, and has the words for each. */
export interface FetchProblem {
  host: string;
  cause: FetchCause;
}

export type FetchCause =
  /** The server answered that it has no such revision, version, tag or file. */
  | "not-found"
  /** It knows no such repository, which is also what it tells strangers about a private one. */
  | "no-repository"
  | "denied"
  /** Its certificate or SSH key is not known. */
  | "untrusted"
  | "unreachable"
  | "interrupted"
  /** Status 429 or 5xx. */
  | "busy"
  | "timeout"
  | "offline"
  | "other";

/** Carries one or more faults up to the command line. */
export class Failure extends Error {
  readonly faults: Fault[];

  constructor(faults: Fault[]) {
    super(faults[0]?.message);
    this.faults = faults;
  }
}

export function fail(message: string, details: Place & { hint?: string } = {}): never {
  throw new Failure([{ file: details.file, line: details.line, message, hint: details.hint }]);
}

export function failIfAny(faults: Fault[]): void {
  if (faults.length > 0) throw new Failure(faults);
}

/** The faults in anything that was thrown. Those that name no file are given `place`. */
export function faultsOf(error: unknown, place: Place = {}): Fault[] {
  const faults = error instanceof Failure ? error.faults : [{ message: messageOf(error) }];
  return faults.map((fault: Fault) => fault.file ? fault : { ...fault, file: place.file, line: place.line });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The POSIX name of a failed system call's error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Maps every item, going on past failures so that one run reports them all. */
export function mapAll<T, R>(items: Iterable<T>, map: (item: T) => R, placeOf?: (item: T) => Place): R[] {
  const results: R[] = [];
  const faults: Fault[][] = [];
  for (const item of items) {
    try {
      results.push(map(item));
    } catch (error) {
      faults.push(faultsOf(error, placeOf?.(item)));
    }
  }
  failIfAny(faults.flat());
  return results;
}

/** As `mapAll`, for work that may run concurrently, and that a signal can end halfway. The items' order is kept. */
export async function mapAllAsync<T, R>(
  items: readonly T[],
  map: (item: T) => R | Promise<R>,
  placeOf?: (item: T) => Place,
): Promise<R[]> {
  const started: Promise<() => R>[] = [];
  for (const item of items) {
    const turn = heedSignals();
    if (turn) await turn;
    started.push(
      Promise.try(map, item).then((value) => () => value, (error) => () => {
        throw error;
      }),
    );
  }
  const outcomes = await Promise.all(started);
  return mapAll(items.keys(), (index) => outcomes[index](), (index) => placeOf?.(items[index]) ?? {});
}

/** The fault with one more line of advice. */
export function withHint(fault: Fault, hint: string): Fault {
  return { ...fault, hint: fault.hint ? `${fault.hint}\n${hint}` : hint };
}

export function formatPlace({ file, line }: Place): string {
  return line === undefined ? file ?? "" : `${file}:${line}`;
}

export function formatFault(fault: Fault): string {
  const text = fault.hint ? `${fault.message}\n${fault.hint}` : fault.message;
  return (fault.file ? `${formatPlace(fault)}: ` : "") + text.replaceAll("\n", "\n  ");
}

/** Without its hint, for a place where it is a reason and not an error. */
export function formatOnOneLine(fault: Fault): string {
  return formatFault({ ...fault, hint: undefined }).replace(/\s*\n\s*/g, " ");
}

/** One of each fault, in the order given. */
export function distinctFaults(faults: Fault[]): Fault[] {
  return [...new Map(faults.map((fault) => [formatFault(fault), fault])).values()];
}
