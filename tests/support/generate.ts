import { generator, release, repo } from "./repo.ts";

/** One release file for each path, named after the path: `apps/web.yaml` releases `apps-web`. */
export const releasesAt = (...paths) =>
  Object.fromEntries(paths.map((path) => [path, release(path.replace(/\.\w+$/, "").match(/[a-z0-9]+/g).join("-"))]));

/** Runs `nyl render` on a generator, or a list of documents, in a new checkout of `files`. */
export const tryGenerate = (files, root = generator(), options = {}) =>
  repo({ ...files, "root.yaml": root }).nyl(["render", "root.yaml"], options);

/** The Applications of a generator, or a list of them, in a new checkout of `files`. */
export const generate = (files, root = generator(), options = {}) =>
  repo({ ...files, "root.yaml": root }).render("root.yaml", options);

/** The release file that an Application renders. */
export const fileOf = ({ spec: { source } }) => `${source.path}/${source.plugin.env[0].value}`.replace(/^\.\//, "");

/** For each `[source, spec]`, the Applications of a generator that has them. All share one run. */
export async function generateEach(files, cases) {
  const root = cases.map(([source, spec], index) =>
    generator(source, { destination: { server: "https://k8s.invalid", namespace: `case-${index}` }, ...spec })
  );
  const applications = await generate(files, root);
  return cases.map((_, index) => applications.filter((it) => it.metadata.namespace === `case-${index}`));
}
