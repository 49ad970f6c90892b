import { folder, generator, names, release, repo, yaml } from "./repo.ts";
import { startGitServer } from "./servers/git_server.ts";

/** The files of a state of a repository that can be told by its one Application, `name`. */
export const state = (name) => ({ "apps/app.yaml": release(name) });

/**
 * A repository on a loopback server, whose branch main holds the state "main", and a client outside any checkout.
 * `run` and `found` render a generator for a revision of it.
 */
export async function startOrigin(serverOptions = {}) {
  const source = repo({}, null);
  source.commit(state("main"));
  const server = await startGitServer(source.dir, { tls: false, ...serverOptions });
  const client = folder();
  const root = (...revisions) =>
    yaml(
      ...revisions.map((targetRevision, index) =>
        generator({ repoURL: server.repoUrl, targetRevision, path: "apps/**" }, {
          destination: { name: "here", namespace: `revision-${index}` },
        })
      ),
    );
  const optionsFor = (revision, options) => ({ stdin: root(...[revision].flat()), ...options });
  return {
    ...server,
    source,
    client,
    root,
    run: (revision, { args = [], ...options } = {}) =>
      client.nyl(["render", "-", ...args], optionsFor(revision, options)),
    found: async (revision, options) => names(await client.render("-", optionsFor(revision, options))),
    /** What the client's cache holds, by the start of each name. */
    cached: (pattern) =>
      Array.from(Deno.readDirSync(`${client.cache}/nyl-v1`), ({ name }) => name).filter((it) => pattern.test(it)),
  };
}
