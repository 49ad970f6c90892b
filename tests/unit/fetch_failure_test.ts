import assert from "node:assert/strict";
import { isDiskFull } from "../../lib/repository/cache_roots.ts";
import { causeAtRepository } from "../../lib/repository/fetch_failure.ts";

Deno.test("what git, ssh and helm print is told apart by its cause", () => {
  const access = "fatal: unable to access 'https://git.test:503/certificates.git/':";
  const complaints = {
    busy: [
      `${access} The requested URL returned error: 429`,
      "error: RPC failed; HTTP 502 curl 22 The requested URL returned error: 502",
      "failed to fetch https://charts.test/index.yaml : 503 Service Unavailable",
      'GET "https://oci.test/v2/a/manifests/1.0.0": response status code 429: Too Many Requests',
    ],
    denied: [
      `${access} The requested URL returned error: 403`,
      "fatal: Authentication failed for 'https://git.test/a.git/'",
      "git@git.test: Permission denied (publickey).\nfatal: Could not read from remote repository.",
      'GET "https://oci.test/v2/a/manifests/1.0.0": basic credential not found',
    ],
    "no-repository": [
      "fatal: repository 'https://git.test/a.git/' not found",
      "ERROR: Repository not found.\nfatal: Could not read from remote repository.",
      "failed to fetch https://charts.test/index.yaml : 404 Not Found",
    ],
    untrusted: [
      `${access} server certificate verification failed. CAfile: none CRLfile: none`,
      "Host key verification failed.",
      'Get "https://oci.test/v2/": tls: failed to verify certificate: x509: certificate signed by unknown authority',
    ],
    unreachable: [
      `${access} Failed to connect to git.test port 503 after 0 ms: Couldn't connect to server`,
      `${access} Could not resolve host: credentials.test`,
      "ssh: connect to host git.test port 22: Connection refused",
      'Get "https://oci.test/v2/": dial tcp: lookup certificates.test on 10.0.0.10:53: no such host',
    ],
    interrupted: [
      `${access} Recv failure: Connection reset by peer`,
      `${access} Empty reply from server`,
      "fetch-pack: unexpected disconnect while reading sideband packet\nfatal: early EOF",
      'Get "https://charts.test/index.yaml": EOF',
    ],
    other: [
      "error: Server does not allow request for unadvertised object 1111",
      "fatal: couldn't find remote ref main",
    ],
  };
  for (const [cause, texts] of Object.entries(complaints)) {
    for (const text of texts) assert.equal(causeAtRepository(text), cause, text);
  }
});

Deno.test("a server's lack of room is not taken for ours", () => {
  const complaints = [
    "fatal: write error: No space left on device",
    "remote: No space left on device",
    "429: quota exceeded",
  ];
  assert.deepEqual(complaints.map(isDiskFull), [true, false, false]);
});
