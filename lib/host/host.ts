/** What a directory entry is. A symbolic link is never followed to find out. */
export type EntryKind = "file" | "dir" | "link" | "other";

export interface DirEntry {
  name: string;
  kind: EntryKind;
}

export interface FileInfo {
  kind: EntryKind;
  size: number;
  modifiedMs: number;
  /** The same for all the hard links to one file. */
  inode: number;
}

export interface Program {
  program: string;
  args: string[];
  /** The child's whole environment. */
  env: Record<string, string>;
  cwd?: string;
  stdin?: string | Uint8Array;
}

export interface AsyncProgram extends Program {
  /** Kills the child and rejects at once, without waiting for grandchildren that hold its pipes. */
  signal?: AbortSignal;
  /** Has `signal` kill all that the child has started too. Such a child has no terminal to ask for a password on. */
  leadsGroup?: boolean;
}

export interface ProgramResult {
  success: boolean;
  stdout: Uint8Array;
  stderr: Uint8Array;
}

/**
 * Everything that differs between runtimes. Paths are absolute, and a failing call throws an error whose `code` is
 * the POSIX name, such as `ENOENT`.
 */
export interface Host {
  args(): string[];
  env(): Record<string, string>;
  cwd(): string;
  /** How many cores this process may use. */
  cores(): number;
  isMacOs(): boolean;
  pid(): number;
  /** Whether there is a process with that id, whoever owns it. */
  isRunning(pid: number): boolean;
  exit(code: number): never;
  onSignal(signal: "SIGHUP" | "SIGINT" | "SIGTERM", handler: () => void): void;

  /** Undefined when nothing is there. */
  lstat(path: string): FileInfo | undefined;
  readDir(path: string): DirEntry[];
  readFile(path: string): Uint8Array;
  /** Reads from the start of the file until `buffer` is full or the file ends, and returns the count. */
  readInto(path: string, buffer: Uint8Array): number;
  readLink(path: string): string;
  realPath(path: string): string;
  writeFile(path: string, data: string | Uint8Array, mode?: number): void;
  appendFile(path: string, text: string): void;
  /** Creates missing parents too. */
  makeDir(path: string, mode?: number): void;
  /** A new folder in `parent` that only this user can enter. */
  makeTempDir(parent: string, prefix: string): string;
  rename(from: string, to: string): void;
  /** Gives the file `from` the second name `to`. */
  hardLink(from: string, to: string): void;
  /** Removes a file or a whole folder, if there is one. */
  remove(path: string): void;
  touch(path: string): void;
  /** Reports the paths that change anywhere below `path`, until the process ends. */
  watch(path: string, changed: (path: string) => void): void;

  run(command: AsyncProgram): Promise<ProgramResult>;
  runSync(command: Program): ProgramResult;
  /** The body comes as it was sent, compressed or not. `certificates` are those of a private CA to trust, as PEM. */
  fetch(url: URL, options: RequestInit, certificates?: string): Promise<Response>;
  /** Runs this program's main module again on another thread, where `isWorker` holds. */
  startWorker(): Worker;
  isWorker(): boolean;

  /** Reads what standard input has ready and returns the count, which is 0 at its end. */
  readStdin(buffer: Uint8Array): number;
  write(stream: "stdout" | "stderr", text: string): void;
  isTerminal(stream: "stdin" | "stdout" | "stderr"): boolean;

  sha256(data: string | Uint8Array): string;
  /** The WebAssembly of the template engine, which exports `Meters`. */
  templateEngine(): Uint8Array;
}
