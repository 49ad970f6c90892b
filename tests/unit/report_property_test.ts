// Every changed field is in the report, or in a line that accounts for it. Each mutation below changes a field of its
// own, and says what a report then has to hold. It knows that without any of the report's code.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { samplesOf } from "../support/property.ts";
import { formatted, object, reviewOf, section, workload } from "../support/reviews.ts";

const LINE_ENDS = ["\n", "\r\n", " \n"];

function objectsOf(name, lineEnd) {
  const container = (id) => ({
    name: id,
    image: `${id}:image0`,
    args: ["arg0", "arg1", "arg2"],
    env: ["A", "B", "C"].map((key) => ({ name: key, value: `${id}${key}0` })),
    ports: [{ containerPort: 8080 }, { containerPort: 9090 }, { containerPort: 53, protocol: "UDP" }],
    resources: { limits: { cpu: "1000m", memory: "64Mi" } },
  });
  const pod = {
    initContainers: [container("first"), container("second")],
    containers: [container("main"), container("side")],
    volumes: [{ name: "conf", configMap: { name: "conf-2456789bcd" } }, { name: "tmp", emptyDir: {} }, {
      name: "gone0",
    }],
  };
  const text = Array.from({ length: 12 }, (_, index) => `line${index}x${lineEnd}`).join("");
  return {
    deployment: workload(name, pod, { labels: { chart: "chart0" }, annotations: { "checksum/a": "aaaaaaaa" } }),
    file: object("ConfigMap", "conf-2456789bcd", {
      data: { text, json: '{"a":{"b":"json0"},"c":[1,2]}', spaced: "[1,2]" },
    }),
    secret: object("Secret", name, { stringData: { kept: "hidden0", password: "hidden1" } }),
    custom: object(
      "Route",
      name,
      { spec: { rules: [{ name: "r1" }, { name: "r2" }], size: "1024Mi", on: 1 } },
      "x.io/v1",
    ),
  };
}

const podOf = ({ deployment }) => deployment.spec.template.spec;
const containerOf = (objects, name) =>
  [...podOf(objects).containers, ...podOf(objects).initContainers].find((it) => it.name === name);
const variable = (objects, container, name) => containerOf(objects, container).env.find((it) => it.name === name);
const edited = (base, head) => [new RegExp(`^ *-.*${base}`, "m"), new RegExp(`^ *\\+.*${head}`, "m")];

/** Each takes the head's objects and a word that no other change has, and returns the patterns to find. */
const MUTATIONS = [
  (it, word) => (containerOf(it, "main").image = word, edited("main:image0", word)),
  (it, word) => (variable(it, "side", "B").value = word, edited("sideB0", word)),
  (it, word) => (containerOf(it, "side").env.unshift({ name: word }), [new RegExp(`\\+.*name: ${word}`)]),
  (it, word) => (containerOf(it, "first").args.splice(1, 1, word, "more"), edited("arg1", word)),
  (it) => (containerOf(it, "second").args.reverse(), [/^ *-.*arg[012]/m, /^ *\+.*arg[012]/m]),
  (it) => (delete variable(it, "first", "C").value, [/^ *-.*firstC0/m]),
  (it) => {
    [variable(it, "main", "A").value, variable(it, "main", "C").value] = ["mainC0", "mainA0"];
    return [...edited("mainA0", "mainC0"), ...edited("mainC0", "mainA0")];
  },
  (it) => (containerOf(it, "second").env.reverse(), [/New order: .*\[second\]\.env: A, B, C → C, B, A/]),
  (it) => (podOf(it).initContainers.reverse(), [/New order: .*initContainers: first, second → second, first/]),
  (it) => (podOf(it).containers.reverse(), [/New order: .*\.containers: main, side → side, main/]),
  (it) => (containerOf(it, "main").ports.reverse(), [/\[main\]\.ports in another order/]),
  (it) => (containerOf(it, "side").ports[1].containerPort = 9191, edited("9090", "9191")),
  (it) => (containerOf(it, "first").ports[2].protocol = "TCP", edited("UDP", "TCP")),
  (it) => (containerOf(it, "main").resources.limits.cpu = 1, [/\[main\]\.resources\.limits\.cpu: "1000m" → 1$/m]),
  (it) => (containerOf(it, "main").resources.limits.memory = "64M", edited("64Mi", "64M")),
  (it) => (podOf(it).volumes.pop(), [/^ *-.*gone0/m]),
  (it, word) => (it.deployment.metadata.labels.chart = word, [new RegExp(`version labels, chart0 → ${word}`)]),
  (it) => (it.deployment.metadata.annotations["checksum/a"] = "bbbbbbbb", [/checksums/]),
  (it, word) => (it.deployment.metadata.name = word, [new RegExp(`Deployment shop/${word}`), /removed|^- Deployment/m]),
  (it, word) => (it.file.data.text = it.file.data.text.replace("line2x", word), edited("line2x", word)),
  (it) => (it.file.data.text = it.file.data.text.replace(/line9x */, "line9x  "), edited("line9x", "line9x··")),
  (it) => (it.file.data.text = it.file.data.text.replace(/\r?\n$/, ""), [/^ *\+ +text: \|-/m]),
  (it, word) => (it.file.data.json = `{"c":[1,2],"a":{"b":"${word}"}}`, edited("json0", word)),
  (it) => (it.file.data.spaced = "[1, 2]", [/written another way: data\.spaced/]),
  (it) => {
    it.file.metadata.name = podOf(it).volumes[0].configMap.name = "conf-fghkmt2456";
    return [
      /ConfigMap shop\/conf-fghkmt2456/,
      /conf-2456789bcd/,
      /references to the new conf|^ *\+.*name: conf-fghkmt2456/m,
    ];
  },
  (it) => (it.secret.stringData.password = "hidden2", edited("password: .*before", "password: .*after")),
  (it) => (it.custom.spec.rules.reverse(), [/New order: spec\.rules: r1, r2 → r2, r1/]),
  (it) => (it.custom.spec.size = "1Gi", edited("1024Mi", "1Gi")),
  (it) => (it.custom.spec.on = "1", edited(": 1$", ': "1"$')),
  (it) => (it.custom.spec.off = null, [/^ *\+.*off"?: null/m]),
];

const application = fc.record({
  mutations: fc.subarray([...MUTATIONS.keys()], { minLength: 1 }).chain((all) =>
    fc.oneof(fc.constant(all), fc.subarray(all, { minLength: 1, maxLength: Math.min(2, all.length) }))
  ),
  /** Applications that share their words have changes that a report shows once. */
  sharesWords: fc.boolean(),
  moves: fc.boolean(),
  lineEnd: fc.constantFrom(...LINE_ENDS),
});

Deno.test("every changed field is in the report, or in a line that accounts for it", async () => {
  const used = new Set();
  for (const applications of await samplesOf(fc.array(application, { minLength: 1, maxLength: 3 }), 500)) {
    const sections = [];
    const patterns = [];
    for (const [index, { mutations, sharesWords, moves, lineEnd }] of applications.entries()) {
      const name = `app${index}`;
      const [base, head] = [objectsOf(name, lineEnd), objectsOf(name, lineEnd)];
      for (const number of mutations) {
        patterns.push(...MUTATIONS[number](head, `word${number}${sharesWords ? "all" : `of${index}`}`));
        used.add(number);
      }
      const [from, to] = [Object.values(base), Object.values(head)];
      // An object that both moves and gets a new name is shown whole on each side.
      const isRenamed = base.deployment.metadata.name !== head.deployment.metadata.name;
      if (moves && index === 0 && !isRenamed) sections.push(section("former", from, []), section(name, [], to));
      else sections.push(section(name, from, to));
    }
    for (const format of ["text", "markdown"]) {
      const output = formatted(reviewOf(...sections), format, { maxBytes: 1e7 });
      for (const pattern of patterns) assert.match(output, pattern);
      assert.doesNotMatch(output, /hidden/);
    }
  }
  assert.equal(used.size, MUTATIONS.length);
});
