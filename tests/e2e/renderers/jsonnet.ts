import { configMap } from "../../support/repo.ts";
import { agrees, fails } from "../sources/case.ts";

const LIBRARY = "function(name, data={}) { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: name }, data: data }";
const made = (body) => `local map = import '../lib/map.libsonnet'; ${body}`;
const files = (more) => ({ files: { "lib/map.libsonnet": LIBRARY, ...more } });

export const JSONNET_CASES = {
  "jsonnet-forms": agrees(
    { path: "j" },
    files({
      "j/one.jsonnet": made(
        "map('one', { text: importstr 'text.txt', ratio: '%.2f' % (1 / 3) }) + { n: [0.1, 1e3, 2e21] }",
      ),
      "j/list.jsonnet": made("[map('a'), null, { apiVersion: 'v1', kind: 'List', items: [map('b')] }]"),
      "j/none.jsonnet": "local unused = import 'missing.libsonnet'; []",
      "j/text.txt": "é\n",
      "j/plain.yaml": configMap("plain"),
    }),
  ),
  "jsonnet-variables": agrees(
    {
      path: "j",
      directory: {
        jsonnet: {
          extVars: [{ name: "app", value: "$ARGOCD_APP_NAME@$ARGOCD_APP_REVISION" }, {
            name: "n",
            value: "1 + 1",
            code: true,
          }],
          tlas: [{ name: "empty", value: "" }, { name: "names", value: "['a', 'b']", code: true }],
        },
      },
    },
    files({
      "j/main.jsonnet": made(
        "function(names, empty='x') [map(it, { app: std.extVar('app'), n: '' + std.extVar('n'), e: empty }) for it in names]",
      ),
    }),
  ),
  "jsonnet-search-order": agrees(
    { path: "j", directory: { recurse: true, jsonnet: { libs: ["first", "/last", "lib"] } } },
    files({
      "j/deep/main.jsonnet":
        "(import 'map.libsonnet')('a', { a: importstr 'a', b: importstr 'b', c: importstr 'c', d: importstr 'd' })",
      ...Object.fromEntries(
        ["j/deep/a", "last/a", "last/b", "first/b", "first/c", "j/c", "j/d"].map((path) => [path, path]),
      ),
    }),
  ),
  "jsonnet-error": fails(/Failed to evaluate/, { path: "j" }, files({ "j/a.jsonnet": "import 'missing.libsonnet'" })),
  "jsonnet-no-object": fails(/Failed to unmarshal/, { path: "j" }, files({ "j/a.jsonnet": made("{ a: map('a') }") })),
};
