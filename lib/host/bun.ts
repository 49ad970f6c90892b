import * as fs from "node:fs";
// scripts/build/bun.ts writes this file.
import engine from "../../.tools/template_engine.wasm" with { type: "file" };
import type { AsyncProgram, EntryKind, FileInfo, Host, ProgramResult } from "./host.ts";
import { isRunning, killGroup } from "./process.ts";

const DESCRIPTORS = { stdin: 0, stdout: 1, stderr: 2 };

function kindOf(entry: fs.Dirent | fs.Stats): EntryKind {
  return entry.isFile() ? "file" : entry.isDirectory() ? "dir" : entry.isSymbolicLink() ? "link" : "other";
}

function lstat(path: string): FileInfo | undefined {
  try {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    return stats && { kind: kindOf(stats), size: stats.size, modifiedMs: stats.mtimeMs, inode: stats.ino };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Standard streams may be inherited in non-blocking mode. */
function whenReady(io: () => number): number {
  for (;;) {
    try {
      return io();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}

function inputOf(stdin: AsyncProgram["stdin"]): Blob | "ignore" {
  return stdin === undefined ? "ignore" : new Blob([stdin as string | Uint8Array<ArrayBuffer>]);
}

function run({ program, args, env, cwd, stdin, signal, leadsGroup }: AsyncProgram): Promise<ProgramResult> {
  return new Promise((resolve, reject) => {
    const options = { env, cwd, signal, detached: leadsGroup, stdin: inputOf(stdin) };
    const child = Bun.spawn([program, ...args], { ...options, stdout: "pipe", stderr: "pipe" });
    const abort = (): void => {
      reject(signal?.reason);
      if (leadsGroup) killGroup(child.pid);
    };
    signal?.addEventListener("abort", abort);
    Promise.all([child.exited, child.stdout.bytes(), child.stderr.bytes()])
      .then(([status, stdout, stderr]) => resolve({ success: status === 0, stdout, stderr }), reject)
      .finally(() => signal?.removeEventListener("abort", abort));
  });
}

export const host: Host = {
  args: () => process.argv.slice(2),
  env: () => ({ ...process.env }) as Record<string, string>,
  cwd: () => process.cwd(),
  cores: () => navigator.hardwareConcurrency,
  isMacOs: () => process.platform === "darwin",
  pid: () => process.pid,
  isRunning,
  exit: (code) => process.exit(code),
  onSignal: (signal, handler) => void process.on(signal, handler),

  lstat,
  readDir: (path) => fs.readdirSync(path, { withFileTypes: true }).map((it) => ({ name: it.name, kind: kindOf(it) })),
  readFile: (path) => fs.readFileSync(path),
  readInto(path, buffer) {
    const file = fs.openSync(path, "r");
    try {
      let total = 0;
      for (let count = 1; count > 0 && total < buffer.length; total += count) {
        count = fs.readSync(file, buffer, total, buffer.length - total, null);
      }
      return total;
    } finally {
      fs.closeSync(file);
    }
  },
  readLink: (path) => fs.readlinkSync(path),
  realPath: (path) => fs.realpathSync(path),
  writeFile: (path, data, mode) => fs.writeFileSync(path, data, { mode }),
  appendFile: (path, text) => fs.appendFileSync(path, text),
  makeDir: (path, mode) => void fs.mkdirSync(path, { recursive: true, mode }),
  makeTempDir: (parent, prefix) => fs.mkdtempSync(`${parent}/${prefix}`),
  rename: (from, to) => fs.renameSync(from, to),
  hardLink: (from, to) => fs.linkSync(from, to),
  remove: (path) => fs.rmSync(path, { recursive: true, force: true }),
  touch: (path) => fs.utimesSync(path, new Date(), new Date()),
  watch: (path, changed) => void fs.watch(path, { recursive: true }, (_, name) => changed(`${path}/${name ?? ""}`)),

  run,
  runSync: ({ program, args, env, cwd, stdin }) =>
    Bun.spawnSync([program, ...args], { env, cwd, stdin: inputOf(stdin), stdout: "pipe", stderr: "pipe" }),
  fetch: (url, options, ca) => fetch(url, { ...options, decompress: false, ...ca && { tls: { ca } } }),
  startWorker: () => new Worker(Bun.main),
  isWorker: () => !Bun.isMainThread,

  readStdin: (buffer) => whenReady(() => fs.readSync(DESCRIPTORS.stdin, buffer)),
  write(stream, text) {
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length;) at += whenReady(() => fs.writeSync(DESCRIPTORS[stream], bytes, at));
  },
  isTerminal: (stream) => process.getBuiltinModule("node:tty").isatty(DESCRIPTORS[stream]),

  sha256: (data) => Bun.CryptoHasher.hash("sha256", data, "hex"),
  templateEngine: () => fs.readFileSync(engine),
};
