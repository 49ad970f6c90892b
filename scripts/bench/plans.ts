import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import type { Case, Peer } from "./case.ts";
import { checkout, git, write } from "./fixtures.ts";
import { APPLICATIONS, asApplications, helmOnPath, type Install, productionOf } from "./govuk.ts";

const CHART = "charts/generic-govuk-app";
const COUNT = 1000;

/** A large fleet of one shared chart, with an empty cache, beside helm run once for each Application on every core. */
export async function* plans(dir: string, nyl: string): AsyncIterable<Case> {
  const given = Deno.env.get("NYL_BENCH_CHARTS");
  if (!given) return console.error("Set NYL_BENCH_CHARTS to time plans too.");
  const installs = copiesOf(await productionOf(given));
  const cwd = `${dir}/fleet`;
  cpSync(`${given}/${CHART}`, `${cwd}/${CHART}`, { recursive: true });
  const valueFiles = installs.map(({ name, values }) => [`values/${name}.yaml`, values]);
  checkout(cwd, { ...Object.fromEntries(valueFiles), ...asApplications(installs) }, true);

  const env = { PATH: helmOnPath(`${dir}/bin`, "helm4"), NYL_CACHE_DIR: `${dir}/cache` };
  const run = (...args: string[]) => ({ argv: [nyl, ...args], cwd, env, prepare: ["rm", "-rf", env.NYL_CACHE_DIR] });
  const calls = installs.map(({ name, namespace }) =>
    `${name} ${CHART} -n ${namespace} --values=values/${name}.yaml\n`
  );
  const helm = (name: string, sides: number, target: number): Peer => {
    const list = `${dir}/calls-${sides}`;
    Deno.writeTextFileSync(list, calls.join("").repeat(sides));
    const argv = ["xargs", "-a", list, `-P${navigator.hardwareConcurrency}`, "-L1", "helm", "template"];
    return { name, argv, cwd, env, target };
  };
  const changes = (count: number) => (ours: string): void => {
    assert.match(ours, /^The plan passes/);
    assert.match(ours, new RegExp(`0 to add, ${count} to change, 0 to remove`));
  };

  yield {
    work: `\`check\` of ${COUNT.toLocaleString("en")} Applications of one chart`,
    nyl: run("check", APPLICATIONS),
    peer: helm("helm, for one side", 1, 2),
    check: (ours) => assert.match(ours, new RegExp(`Checked ${COUNT} Applications: 0 errors`)),
  };

  const [first] = installs;
  write(cwd, { [`values/${first.name}.yaml`]: `${first.values}\npodTerminationGracePeriodSecs: 77\n` });
  const plan = run("plan", "--base", "HEAD");
  yield {
    work: "`plan` of one value in that fleet",
    nyl: plan,
    peer: helm("helm, for one side", 1, 25),
    check: changes(1),
  };

  git(cwd, "checkout", "--quiet", "values");
  const template = `${CHART}/templates/service.yaml`;
  const edited = Deno.readTextFileSync(`${cwd}/${template}`).replace("  labels:\n", "  labels:\n    edited: label\n");
  write(cwd, { [template]: edited });
  yield {
    work: "`plan` of the template that they all share",
    nyl: plan,
    peer: helm("helm, for both sides", 2, 4),
    check: changes(COUNT),
  };
}

/** Each copy has a namespace of its own, so those with a PersistentVolume, which has no namespace, are left out. */
function copiesOf(production: Install[]): Install[] {
  const originals = production.filter(({ chart, name }) => chart === CHART && !name.startsWith("whitehall"));
  return Array.from({ length: COUNT }, (_, at) => {
    const original = originals[at % originals.length];
    return { ...original, name: `app-${at}`, namespace: `team-${at}` };
  });
}
