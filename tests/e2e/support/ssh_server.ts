import { userInfo } from "node:os";
import { join } from "node:path";
import { runTool } from "../../support/tools.ts";
import { accepts, freePorts, type Processes } from "./processes.ts";

export interface SshServer {
  /** The URL of a repository in a folder. */
  urlOf(dir: string): string;
  /** The one key that may log in, and the server's line for known_hosts. */
  privateKey: string;
  knownHost: string;
}

/** Starts OpenSSH's server on loopback, until `processes` stop. Its privilege separation needs root. */
export async function startSshServer(processes: Processes): Promise<SshServer> {
  const [port] = freePorts(1);
  const [hostKey, userKey] = ["ssh-host-key", "ssh-user-key"].map((name) => join(processes.dir, name));
  for (const key of [hostKey, userKey]) await runTool("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  Deno.mkdirSync("/run/sshd", { recursive: true });
  const settings = [`ListenAddress=127.0.0.1:${port}`, `AuthorizedKeysFile=${userKey}.pub`, "StrictModes=no"];
  const options = [...settings, "PidFile=none", "PasswordAuthentication=no"].flatMap((setting) => ["-o", setting]);
  processes.start("sshd", "sshd", ["-D", "-e", "-f", "/dev/null", "-h", hostKey, ...options]);
  await processes.waitFor("sshd", () => accepts(port));
  return {
    urlOf: (dir) => `ssh://${userInfo().username}@127.0.0.1:${port}${dir}`,
    privateKey: Deno.readTextFileSync(userKey),
    knownHost: `[127.0.0.1]:${port} ${Deno.readTextFileSync(`${hostKey}.pub`)}`,
  };
}
