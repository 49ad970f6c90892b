import type { AsyncProgram, EntryKind, FileInfo, Host, Program, ProgramResult } from "./host.ts";
import { withMeters } from "./metering.ts";
import { isRunning, killGroup } from "./process.ts";

const encoder = new TextEncoder();

function bytesOf(data: string | Uint8Array): Uint8Array {
  return typeof data === "string" ? encoder.encode(data) : data;
}

function kindOf(entry: Deno.DirEntry | Deno.FileInfo): EntryKind {
  return entry.isFile ? "file" : entry.isDirectory ? "dir" : entry.isSymlink ? "link" : "other";
}

function lstat(path: string): FileInfo | undefined {
  try {
    const info = Deno.lstatSync(path);
    return { kind: kindOf(info), size: info.size, modifiedMs: info.mtime?.getTime() ?? 0, inode: info.ino ?? 0 };
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}

function spawn({ program, args, env, cwd, leadsGroup }: AsyncProgram, stdin: "null" | "piped"): Deno.ChildProcess {
  const options = { args, env, cwd, clearEnv: true, detached: leadsGroup, stdin };
  return new Deno.Command(program, { ...options, stdout: "piped", stderr: "piped" }).spawn();
}

/** Deno's own synchronous call cannot give a program any input. */
function runSync({ program, args, env, cwd, stdin = "" }: Program): ProgramResult {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { error, status, stdout, stderr } = spawnSync(program, args, { env, cwd, input: stdin, maxBuffer: Infinity });
  if (error) throw error;
  return { success: status === 0, stdout, stderr };
}

function run(command: AsyncProgram): Promise<ProgramResult> {
  return new Promise((resolve, reject) => {
    const { stdin, signal } = command;
    const child = spawn(command, stdin === undefined ? "null" : "piped");
    const abort = (): void => {
      reject(signal?.reason);
      if (command.leadsGroup) killGroup(child.pid);
      void child[Symbol.asyncDispose]();
    };
    signal?.addEventListener("abort", abort);
    // A child may exit without reading its input; its status tells why.
    if (stdin !== undefined) ReadableStream.from([bytesOf(stdin)]).pipeTo(child.stdin).catch(() => {});
    child.output().then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

// Node's modules take Deno tens of milliseconds to load, so those that are needed load on first use.
export const host: Host = {
  args: () => Deno.args,
  env: () => Deno.env.toObject(),
  cwd: () => Deno.cwd(),
  cores: () => navigator.hardwareConcurrency,
  isMacOs: () => Deno.build.os === "darwin",
  pid: () => Deno.pid,
  isRunning,
  exit: (code) => Deno.exit(code),
  onSignal: (signal, handler) => Deno.addSignalListener(signal, handler),

  lstat,
  readDir: (path) => Array.from(Deno.readDirSync(path), (entry) => ({ name: entry.name, kind: kindOf(entry) })),
  readFile: (path) => Deno.readFileSync(path),
  readInto(path, buffer) {
    using file = Deno.openSync(path);
    let total = 0;
    for (let count; total < buffer.length && (count = file.readSync(buffer.subarray(total)));) total += count;
    return total;
  },
  readLink: (path) => Deno.readLinkSync(path),
  realPath: (path) => Deno.realPathSync(path),
  writeFile: (path, data, mode) => Deno.writeFileSync(path, bytesOf(data), { mode }),
  appendFile: (path, text) => Deno.writeTextFileSync(path, text, { append: true }),
  makeDir: (path, mode) => Deno.mkdirSync(path, { recursive: true, mode }),
  makeTempDir: (dir, prefix) => Deno.makeTempDirSync({ dir, prefix }),
  rename: (from, to) => Deno.renameSync(from, to),
  hardLink: (from, to) => Deno.linkSync(from, to),
  remove: (path) => lstat(path) && Deno.removeSync(path, { recursive: true }),
  touch: (path) => Deno.utimeSync(path, new Date(), new Date()),
  async watch(path, changed) {
    for await (const event of Deno.watchFs(path)) if (event.kind !== "access") event.paths.forEach((p) => changed(p));
  },

  run,
  runSync,
  fetch: (url, options, ca) =>
    fetch(url, { ...options, ...ca && { client: Deno.createHttpClient({ caCerts: [ca] }) } }),
  startWorker: () => new Worker(Deno.mainModule, { type: "module" }),
  isWorker: () => "WorkerGlobalScope" in globalThis,

  readStdin: (buffer) => Deno.stdin.readSync(buffer) ?? 0,
  write(stream, text) {
    const bytes = encoder.encode(text);
    for (let at = 0; at < bytes.length;) at += Deno[stream].writeSync(bytes.subarray(at));
  },
  isTerminal: (stream) => Deno[stream].isTerminal(),

  sha256: (data) => process.getBuiltinModule("node:crypto").hash("sha256", data),
  templateEngine: () =>
    withMeters(Deno.readFileSync(new URL(import.meta.resolve("minijinja-js/dist/web/minijinja_js_bg.wasm")))),
};
