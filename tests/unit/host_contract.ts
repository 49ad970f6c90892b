// What every adapter has to do. host_test.ts runs this in each runtime, with a folder to work in as its argument.
import assert from "node:assert/strict";
import { host } from "../../lib/host/mod.ts";
import { hasEnded, until, waitingForChild } from "../support/waiting.ts";

const [dir] = host.args();
const text = (bytes) => new TextDecoder().decode(bytes);
const sh = (script, rest = {}) => ({ program: "sh", args: ["-c", script], env: { PATH: host.env().PATH }, ...rest });
const outputOf = (script, rest) => text(host.runSync(sh(script, { cwd: dir, ...rest })).stdout);

const CONTRACT = {
  "it knows its surroundings"() {
    assert.deepEqual([host.cwd(), host.env().GREETING, host.isTerminal("stdout")], [dir, "hello", false]);
    assert.ok(host.cores() >= 1);
    assert.equal(host.pid(), Number(outputOf("echo $PPID")));
    assert.deepEqual([host.pid(), 1, Number(outputOf("echo $$"))].map(host.isRunning), [true, true, false]);
    assert.equal(host.isWorker(), false);
  },
  "standard input is read to its end"() {
    const buffer = new Uint8Array(100);
    assert.equal(text(buffer.subarray(0, host.readStdin(buffer))), "input");
    assert.equal(host.readStdin(buffer), 0);
  },
  "files are written with their mode, and read whole or in part"() {
    host.makeDir(`${dir}/a/b`, 0o700);
    host.writeFile(`${dir}/a/file`, "é", 0o600);
    host.appendFile(`${dir}/a/file`, "1");
    assert.equal(outputOf("stat -c %a a/b a/file"), "700\n600\n");
    assert.equal(text(host.readFile(`${dir}/a/file`)), "é1");
    assert.deepEqual([2, 9].map((size) => host.readInto(`${dir}/a/file`, new Uint8Array(size))), [2, 3]);
  },
  "links are not followed unless the path goes through them"() {
    outputOf("ln -s b a/link; mkfifo a/pipe");
    const kinds = Object.fromEntries(host.readDir(`${dir}/a`).map(({ name, kind }) => [name, kind]));
    assert.deepEqual(kinds, { b: "dir", file: "file", link: "link", pipe: "other" });
    assert.deepEqual([host.readLink(`${dir}/a/link`), host.realPath(`${dir}/a/link`)], ["b", `${dir}/a/b`]);
    const found = ["link", "link/.", "gone", "file/below"].map((path) => host.lstat(`${dir}/a/${path}`)?.kind);
    assert.deepEqual(found, ["link", "dir", undefined, undefined]);
  },
  "errors have their POSIX names"() {
    assert.throws(() => host.readFile(`${dir}/gone`), { code: "ENOENT" });
    assert.throws(() => host.readDir(`${dir}/a/file`), { code: "ENOTDIR" });
    if (!host.isMacOs()) assert.throws(() => host.writeFile("/dev/full", "x"), { code: "ENOSPC" });
  },
  "a private folder is touched, renamed and removed, but replaces none that has files"() {
    const temporary = host.makeTempDir(dir, "tmp-");
    assert.equal(outputOf("touch -d 2001-01-01 tmp-*; stat -c %a tmp-*"), "700\n");
    const before = host.lstat(temporary).modifiedMs;
    host.touch(temporary);
    assert.ok(host.lstat(temporary).modifiedMs > before);
    assert.throws(() => host.rename(temporary, `${dir}/a`));
    host.rename(`${dir}/a`, `${temporary}/a`);
    for (const path of [temporary, `${dir}/gone`]) host.remove(path);
    assert.deepEqual(host.readDir(dir), []);
  },
  async "a program gets its input and only the variables given"() {
    const { success, stdout, stderr } = await host.run(sh('cat; echo "[$GREETING]" >&2; exit 3', { stdin: "in" }));
    assert.deepEqual([success, text(stdout), text(stderr)], [false, "in", "[]\n"]);
    assert.ok((await host.run(sh("true", { stdin: new Uint8Array(1_000_000) }))).success);
  },
  async "a program is looked for on the PATH given"() {
    const missing = sh("true", { env: { PATH: dir } });
    assert.throws(() => host.runSync(missing), { code: "ENOENT" });
    await assert.rejects(host.run(missing), { code: "ENOENT" });
  },
  async "a program is abandoned on request, and a signal is heard"() {
    await assert.rejects(host.run(sh("exec sleep 600", { signal: AbortSignal.timeout(10) })), { name: "TimeoutError" });
    const heard = new Promise((resolve) => host.onSignal("SIGTERM", resolve));
    await Promise.all([heard, host.run(sh("kill $PPID; sleep 0.1"))]);
  },
  async "a program that leads a group is stopped with all that it started"() {
    const stop = new AbortController();
    const running = host.run(sh(waitingForChild(`${dir}/pid`), { signal: stop.signal, leadsGroup: true }));
    await until("the child", () => host.lstat(`${dir}/pid`));
    stop.abort();
    await assert.rejects(running, { name: "AbortError" });
    await until("the child's end", () => hasEnded(text(host.readFile(`${dir}/pid`))));
  },
  async "a change below a watched folder is reported"() {
    host.makeDir(`${dir}/deep`);
    const writing = setInterval(() => host.writeFile(`${dir}/deep/new`, ""), 10);
    await new Promise((resolve) => host.watch(dir, (path) => path === `${dir}/deep/new` && resolve()));
    clearInterval(writing);
  },
  "it hashes, and holds the template engine"() {
    assert.match(host.sha256("abc"), /^ba7816bf8f01cfea[0-9a-f]{48}$/);
    assert.equal(host.sha256(new TextEncoder().encode("é")), host.sha256("é"));
    assert.ok(WebAssembly.validate(host.templateEngine()));
  },
};

for (const [name, check] of Object.entries(CONTRACT)) {
  host.write("stdout", `${name}\n`);
  await check();
}

host.write("stdout", "done\n");
// The watch above would keep the process alive.
host.exit(0);
