import assert from "node:assert/strict";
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
  const data = await dataOf(
    templates.map((template) => `  out: |-\n    >${template}<\n  ours: {{ profile }}\n`),
    options,
  );
  return data.map(({ out }) => out.slice(1, -1));
}

/** What is said about each of some files, after its name; all in one run. */
export async function faultsIn(texts, { project = PROJECT, ...options } = {}) {
  const faults = failed(await withCases(texts, project).nyl(["render", "release.yaml"], options)).split(/^(?=\S)/m);
  return texts.map((_, index) =>
    faults.find((fault) => fault.startsWith(fileOf(index)))?.slice(fileOf(index).length + 1).trim() ?? "no fault"
  );
}

/** For pairs of a file and a pattern for its fault. Returns all the faults. */
export async function assertFaults(cases, options) {
  const faults = await faultsIn(cases.map(([text]) => text), options);
  const wrong = cases.flatMap(([text, pattern], at) =>
    pattern.test(faults[at]) ? [] : [[text.slice(0, 200), faults[at]]]
  );
  assert.deepEqual(wrong, []);
  return faults.join("\n");
}

/** For pairs of a one-line template and what it prints. */
export async function assertPrints(cases, options) {
  const printed = await printedBy(cases.map(([template]) => template), options);
  assert.deepEqual(cases.map(([template], index) => [template, printed[index]]), cases);
}

/** For pairs of a ConfigMap's `data`, written without its indent, and what that comes to. */
export async function assertData(cases, options) {
  const data = await dataOf(cases.map(([text]) => `${text.replace(/^/gm, "  ")}\n`), options);
  assert.deepEqual(cases.map(([text], index) => [text, data[index]]), cases);
}
