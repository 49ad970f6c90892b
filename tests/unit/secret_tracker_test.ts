import assert from "node:assert/strict";
import { createLog } from "../../lib/base/log.ts";
import { placeholdersOf } from "../../lib/secrets/placeholders.ts";
import { sopsFileOf } from "../../lib/secrets/sops_file.ts";
import { SecretTracker } from "../../lib/secrets/tracker.ts";
import { parseYaml } from "../../lib/manifest/parse_yaml.ts";
import { sopsKey } from "../support/charts.ts";
import { needs, toolPath } from "../support/tools.ts";

const tools = needs("sops", "age-keygen");
const fileOf = (text) => sopsFileOf("vault.yaml", [{ text, value: parseYaml(text).value }]);

async function opened(values) {
  const key = await sopsKey();
  const file = fileOf(await key.encrypt(values));
  const settings = { env: { ...key.env, PATH: toolPath }, cwd: "/", log: createLog(false) };
  const [real, placeholder] = [true, false].map((decrypt) => new SecretTracker(settings, decrypt));
  real.open(file);
  return { real, placeholder, placeholders: placeholder.open(file)[0], log: settings.log };
}

Deno.test("a value is found within text and within base64; a short one only as a word", tools, async () => {
  const { real } = await opened({
    pw: "tangerine",
    pin: "q7",
    coded: btoa("walrus"),
    on: true,
    host_unencrypted: "db",
  });
  const secret = ["x://tangerine@db", btoa("me:tangerine"), "pin=q7", "a walrus"];
  assert.deepEqual([...secret, "faq7", "true", "db", "pw"].filter((it) => real.holdsSecret(it)), secret);
});

Deno.test("what only the real render has is a secret, and is kept out of messages", tools, async () => {
  const { real, placeholder, placeholders, log } = await opened({ pw: "tangerine", user: "shop" });
  const output = (pw) => `name: shop\nurl: db://${pw.toUpperCase()}@postgres\n`;
  real.record({ text: output("tangerine"), secret: true });
  placeholder.record({ text: output(placeholders.pw) });
  real.pairWith(placeholder);
  real.compare();
  assert.deepEqual(["db://TANGERINE@postgres", "url"].map((it) => real.holdsSecret(it)), [true, false]);
  assert.equal(log.redact("no user TANGERINE in postgres"), "no user *** in postgres");
  assert.deepEqual(["shop", "tangerine"].map((it) => real.isPublic(it)), [true, false]);
});

Deno.test("a placeholder of any length is text to YAML, and base64 of text", tools, async () => {
  const lengths = Array.from({ length: 140 }, (_, index) => index + 1);
  const [{ values }] = placeholdersOf(
    fileOf(await (await sopsKey()).encrypt({ values: lengths.map((n) => "x".repeat(n)) })),
  );
  assert.deepEqual(values.map(({ length }) => length), lengths);
  assert.deepEqual(parseYaml(`[${values}]`).value, values);
  for (const it of values.filter(({ length }) => length % 4 === 0)) assert.match(atob(it), /^\w+$/);
});
