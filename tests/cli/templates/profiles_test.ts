import assert from "node:assert/strict";
import { failed } from "../../support/nyl.ts";
import { configMap, folder, link, names, release, repo } from "../../support/repo.ts";
import { printedBy } from "../../support/templates.ts";

const PROFILES = `[profile.default.values]
tier = "dev"
db = { host = "pg", port = 1 }
[profile.values.staging]
tier = "staging"
[profile.production]
extends = "default"
values = { tier = "production", db = { port = 2 } }
`;
const TIER = configMap("a", "tier: {{ values.tier }}");
const print = async (template, options) => (await printedBy([template], { project: PROFILES, ...options }))[0];

Deno.test("the profile is the flag's, the Application's, the sidecar's, or else default", async () => {
  const [sidecar, application] = [{ NYL_PROFILE: "staging" }, { ARGOCD_ENV_NYL_PROFILE: "production" }];
  const choices = [{}, { env: sidecar }, { env: { ...sidecar, ...application } }, {
    env: application,
    args: ["-p", "staging"],
  }];
  assert.deepEqual(
    await Promise.all(choices.map((options) => print("{{ profile }}/{{ values.tier }}", options))),
    ["default/dev", "staging/staging", "production/production", "staging/staging"],
  );
});

Deno.test("a profile is laid over the one that it extends, and --set over both", async () => {
  const args = ["-p", "production", "--set", "db.user=me", "--set", "tag=1.20", "--set", "n=3"];
  assert.equal(
    await print("{{ values.db | tojson }} {{ values.tag }} {{ values.n + 1 }}", { args }),
    '{"host":"pg","port":2,"user":"me"} 1.20 4',
  );
});

Deno.test("--set does not lead into a list", async () => {
  const files = folder({ "nyl.toml": '[profile.default.values]\nhosts = ["a"]\n', "a.yaml": "{{ values.hosts }}" });
  failed(await files.nyl(["render", "a.yaml", "--set", "hosts.0=z"]), "--set cannot lead into the list hosts");
  assert.equal((await files.nyl(["render", "a.yaml", "--set", "hosts[0]=z"])).code, 2);
});

Deno.test("env holds NYL_ variables only, and the Application's beat the process's", async () => {
  const env = { NYL_A: "1", ARGOCD_ENV_NYL_A: "2", NYL_B: "3", TOKEN: "x", ARGOCD_ENV_C: "x", NYL_GIT_TIMEOUT: "9" };
  assert.equal(await print("{{ env | tojson }}", { env }), '{"NYL_A":"2","NYL_B":"3"}');
});

Deno.test("dates stay as written, and the original's settings are accepted", async () => {
  const project = '[project]\nstrip_empty_metadata_labels = "always"\n' +
    "[profile.default.values]\nday = 2024-01-02\nat = 2024-01-02T03:04:05Z\nclock = 22:22:00\n";
  assert.equal(
    await print("{{ values.day }} {{ values.at }} {{ values.clock }}", { project }),
    "2024-01-02 2024-01-02T03:04:05Z 22:22:00",
  );
});

Deno.test("the nearest nyl.toml above the manifest counts, within the repository", async () => {
  const toml = (tier) => `[profile.default.values]\ntier = "${tier}"\n`;
  const fleet = repo({ "nyl.toml": toml("top"), "a/nyl.toml": toml("near"), "a/b/x.yaml": TIER, "c/x.yaml": TIER });
  assert.equal((await fleet.render("a/b/x.yaml"))[0].data.tier, "near");
  assert.equal((await fleet.render("../c/x.yaml", { cwd: "a" }))[0].data.tier, "top");

  const outer = folder({ "nyl.toml": toml("outside"), "inner/x.yaml": TIER });
  outer.git("init", "--quiet", "inner");
  failed(await outer.nyl(["render", "inner/x.yaml"]), "values.tier is undefined", "There is no nyl.toml");
});

Deno.test("a profile that does not exist is an error, even for a file that uses no value", async () => {
  const files = folder({ "nyl.toml": PROFILES, "a.yaml": configMap("a") });
  failed(await files.nyl(["render", "a.yaml", "-p", "prodcution"]), 'no profile "prodcution"', '"production"');
  files.write({ "nyl.toml": null });
  failed(await files.nyl(["render", "a.yaml", "-p", "production"]), "there is no nyl.toml");
});

Deno.test("a faulty nyl.toml is an error that says where", async () => {
  const cases = [
    ['\n[profile.default.values]\ntoken = "hunter2\n', /^nyl\.toml:3: invalid TOML(?!.*hunter2)/s],
    ["[profile.default.values]\na =\u00a01\n", /^nyl\.toml:2: invalid TOML.*no-break space/s],
    ["[profile.default]\nvaleus = {}\n", /^nyl\.toml:2: .*unknown field.*"values"/s],
    ["[profiles.default.values]\n", /^nyl\.toml:1: .*unknown field.*"profile"/s],
    ["[profile.other.values]\n", /no profile "default"/],
    ['[profile.default]\nextends = "base"\n', /no profile "base", which "default" extends/],
    ['[profile.default]\nextends = "a"\n[profile.a]\nextends = "default"\n', /default -> a -> default/],
    ["[profile.default.values]\n[profile.values.default]\n", /both profile\.values\.default and/],
    ["[profile.default.values]\nx = inf\n", /^nyl\.toml:2: .*not finite/],
    [link("gone.toml"), /^nyl\.toml: is a symbolic link that leads nowhere/],
  ];
  await Promise.all(cases.map(async ([toml, fault]) => {
    failed(await folder({ "nyl.toml": toml, "a.yaml": TIER }).nyl(["render", "a.yaml"]), fault);
  }));
});

Deno.test("spec.include takes templated paths and globs, in order and each once", async () => {
  const fleet = repo({
    "nyl.toml": PROFILES,
    "web/release.yaml": [
      release("web", { include: ["z.yaml", "{{ values.tier }}/**", "*.yaml", "/shared"] }),
      configMap("own"),
    ],
    "web/z.yaml": configMap("z-{{ values.tier }}"),
    "web/a.yaml": configMap("a"),
    "web/dev/deep/b.yml": configMap("b"),
    "web/dev/README.md": "Not a manifest.",
    "web/production/c.yaml": configMap("c"),
    "shared/d.yaml": configMap("d"),
  });
  assert.deepEqual(names(await fleet.render("web/release.yaml")), ["own", "z-dev", "b", "a", "d"]);
});

Deno.test("an include that finds nothing, leaves the repository or holds a release is an error", async () => {
  const fleet = repo({
    "a.yaml": release("a", { include: ["wokr.yaml", "none/*.yaml", "../outside.yaml"] }),
    "work.yaml": release("b", { include: ["a.yaml"] }),
  });
  const expected = ['a.yaml:7: spec.include: "wokr.yaml"', '"work.yaml"', '"none/*.yaml"', "outside the repository"];
  failed(await fleet.nyl(["render", "a.yaml"]), ...expected);
  failed(await fleet.nyl(["render", "work.yaml"]), "a.yaml:1: a second NylRelease");
});
