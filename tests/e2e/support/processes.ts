import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { requireTool, toolPath } from "../../support/tools.ts";

export interface WaitOptions {
  timeoutMs?: number;
  intervalMs?: number;
}

/** Long-running programs that share a scratch folder, and stop together. */
export interface Processes extends AsyncDisposable {
  dir: string;
  start(name: string, program: string, args: string[], env?: Record<string, string>): void;
  stop(name: string): Promise<void>;
  logs(name: string): string;
  logTails(): string;
  /**
   * Polls until the condition gives a truthy value, and returns it. Throwing counts as "not yet". On a timeout, or
   * when a program has died, fails with the last error and the tails of the logs.
   */
  waitFor<T>(description: string, condition: () => T | Promise<T>, options?: WaitOptions): Promise<NonNullable<T>>;
}

export function createProcesses(): Processes {
  const dir = Deno.makeTempDirSync({ prefix: "nyl-e2e-" });
  const running = new Map<string, Deno.ChildProcess>();
  const died: string[] = [];
  const logFile = (name: string) => join(dir, `${name}.log`);
  const logs = (name: string) => Deno.readTextFileSync(logFile(name));
  const tail = (name: string) => logs(name).trimEnd().split("\n").slice(-12).map((line) => line.slice(0, 600));
  const logTails = () =>
    [...new Set([...running.keys(), ...died])].flatMap((name) => [`--- ${name}`, ...tail(name)]).join("\n");

  const stop = async (name: string) => {
    const child = running.get(name);
    running.delete(name);
    child?.kill("SIGKILL");
    await child?.status;
  };

  return {
    dir,
    start(name, program, args, env = {}) {
      // setpriv ends the program with us even when we are killed. No variable is inherited, so that no program sees
      // the developer's kubeconfig, proxy or credentials.
      const script = 'log=$1; shift; exec "$@" >>"$log" 2>&1';
      const command = [requireTool("setpriv"), "--pdeathsig", "KILL", requireTool(program), ...args];
      Deno.writeTextFileSync(logFile(name), "", { append: true });
      const child = new Deno.Command("/bin/sh", {
        args: ["-c", script, "sh", logFile(name), ...command],
        cwd: dir,
        clearEnv: true,
        env: { PATH: toolPath, HOME: dir, ...env },
        stdin: "null",
      }).spawn();
      running.set(name, child);
      child.status.then(() => running.get(name) === child && running.delete(name) && died.push(name));
    },
    stop,
    logs,
    logTails,
    async waitFor(description, condition, { timeoutMs = 90_000, intervalMs = 100 } = {}) {
      const deadline = Date.now() + timeoutMs;
      let last = "";
      while (died.length === 0 && Date.now() < deadline) {
        try {
          const value = await condition();
          if (value) return value;
          last = "";
        } catch (error) {
          last = `${(error as Error).message}\n`;
        }
        await sleep(intervalMs);
      }
      const reason = died.length > 0 ? `${died.join(", ")} exited` : `Timed out after ${timeoutMs} ms`;
      throw new Error(`${reason} while waiting for ${description}\n${last}${logTails()}`);
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([...running.keys()].map(stop));
      await Deno.remove(dir, { recursive: true });
    },
  };
}

/** That many different loopback ports, free a moment ago. */
export function freePorts(count: number): number[] {
  const listeners = Array.from({ length: count }, () => Deno.listen({ hostname: "127.0.0.1", port: 0 }));
  const ports = listeners.map((listener) => listener.addr.port);
  for (const listener of listeners) listener.close();
  return ports;
}

/** Throws unless something accepts connections there. */
export async function accepts(address: number | string): Promise<true> {
  using _connection = typeof address === "number"
    ? await Deno.connect({ hostname: "127.0.0.1", port: address })
    : await Deno.connect({ transport: "unix", path: address });
  return true;
}
