import { failed } from "./nyl.ts";
import { folder, release } from "./repo.ts";

export const PROJECT = `[profile.default.values]
domain = "example.com"
port = 8080
big = 9007199254740993
wide = 10000000000
ratio = 0.5
on = true
empty = []
hosts = ["a", "b", "c"]
users = [{ name = "ann", uid = 1 }, { name = "bob", uid = 2 }]
db = { host = "pg", pool = { size = 5 } }
tree = [{ name = "x", children = [{ name = "y", children = [] }] }]
"with-dash" = "dash"
"größe" = 3
`;

const fileOf = (index) => `cases/${String(index).padStart(3, "0")}.yaml`;

function withCases(texts, project) {
  const cases = Object.fromEntries(texts.map((text, index) => [fileOf(index), text]));
  return folder({ "nyl.toml": project, "release.yaml": release("all", { include: ["cases"] }), ...cases });
}

/** The `data` that each template gives, as the body of a ConfigMap, all in one run. */
export async function dataOf(bodies, { project = PROJECT, ...options } = {}) {
  const texts = bodies.map((body, index) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c${index}}\ndata:\n${body}`
  );
  return (await withCases(texts, project).render("release.yaml", options)).map(({ data }) => data);
}

/** What each one-line template prints. */
export async function printedBy(templates, options) {
  const data = await dataOf(templates.map((template) => `  out: |-\n    >${template}<\n`), options);
  return data.map(({ out }) => out.slice(1, -1));
}

/** What is said about each of some files, after its name; all in one run. */
export async function faultsIn(texts, { project = PROJECT, ...options } = {}) {
  const faults = failed(await withCases(texts, project).nyl(["render", "release.yaml"], options)).split(/^(?=\S)/m);
  return texts.map((_, index) =>
    faults.find((fault) => fault.startsWith(fileOf(index)))?.slice(fileOf(index).length + 1).trim() ?? "no fault"
  );
}
