import { join } from "node:path";
import { runTool } from "../tools.ts";

export interface Certificate {
  caFile: string;
  cert: string;
  key: string;
}

let shared: Promise<Certificate> | undefined;

/** A certificate for 127.0.0.1 and localhost. All servers of a test file share it, so one CA file trusts them all. */
export function loopbackCertificate(): Promise<Certificate> {
  return shared ??= issue();
}

async function issue(): Promise<Certificate> {
  const dir = await Deno.makeTempDir({ prefix: "nyl-ca-" });
  addEventListener("unload", () => Deno.removeSync(dir, { recursive: true }));
  await Deno.writeTextFile(join(dir, "openssl.cnf"), "[req]\ndistinguished_name = name\n[name]\n");
  const create = (name: string, extensions: string[], signer: string[] = []) =>
    runTool("openssl", [
      ...["req", "-x509", "-config", "openssl.cnf", "-days", "2", "-subj", `/CN=nyl test ${name}`, ...signer],
      ...["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
      ...["-keyout", `${name}.key`, "-out", `${name}.pem`],
      ...extensions.flatMap((extension) => ["-addext", extension]),
    ], { cwd: dir });

  await create("ca", ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]);
  await create("server", ["subjectAltName=IP:127.0.0.1,DNS:localhost"], ["-CA", "ca.pem", "-CAkey", "ca.key"]);
  return {
    caFile: join(dir, "ca.pem"),
    cert: await Deno.readTextFile(join(dir, "server.pem")),
    key: await Deno.readTextFile(join(dir, "server.key")),
  };
}
