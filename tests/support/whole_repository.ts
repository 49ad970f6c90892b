import { lines } from "./fleet.ts";
import { succeeded } from "./nyl.ts";
import { names, repo } from "./repo.ts";

/** A committed repository, previewed with no ROOT unless a test gives one. Nothing is ever fetched. */
export function committed(files, url) {
  const it = repo(files, url);
  it.commit();
  const run = (...args) => it.nyl([...args, "--offline"]);
  const json = async (...args) => {
    const { stdout, stderr } = await run(...args, "-o", "json");
    if (stdout === "") throw new Error(stderr);
    return JSON.parse(stdout);
  };
  const diff = (...args) => json("diff", ...args, "--base", "HEAD");
  return Object.assign(it, {
    run,
    json,
    diff,
    roots: async (...args) =>
      [...succeeded(await run("roots", ...args)).matchAll(/^name = "(.*)"/gm)].map((it) => it[1]),
    listed: async (...args) => names((await json("list", ...args)).items),
    affected: async (...args) => lines(succeeded(await run("affected", ...args, "--base", "HEAD"))).sort(),
    /** The exit status of `diff --exit-code`. */
    status: async (...args) => (await run("diff", ...args, "--base", "HEAD", "--exit-code")).code,
    /** A line for each section of a diff, such as "prod: web changed". */
    sections: async (...args) =>
      (await diff(...args)).clusters.flatMap(({ cluster, sections }) =>
        sections.map(({ title, status }) => `${cluster ? `${cluster}: ` : ""}${title} ${status}`)
      ),
    /** What became of each changed file, by its path. */
    account: async (...args) =>
      Object.fromEntries(
        (await diff(...args)).files.map((
          { path, status, content },
        ) => [path, content ? `${status}: ${content}` : status]),
      ),
    findings: async (...args) => (await json("check", ...args)).findings.map((it) => `${it.severity} ${it.rule}`),
  });
}
