import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import type { Case, Peer } from "./case.ts";
import { checkout, git, write } from "./fixtures.ts";
import { APPLICATIONS, asApplications, helmOnPath, type Install, productionOf } from "./govuk.ts";
import type { Run } from "./measure.ts";

const CHART = "charts/generic-govuk-app";

/** A fleet whose Applications all use one chart. */
interface SharingFleet {
  cwd: string;
  installs: Install[];
  env: { PATH: string; NYL_CACHE_DIR: string };
}

interface Work {
  name: string;
  args: string[];
  /** The edit to the working tree that is planned. */
  edit?(fleet: SharingFleet): void;
  /** What nyl has to print for a fleet of this many Applications. */
  expected(count: number): RegExp;
  /** How many sides of each Application helm has to render, and how many times as fast as that nyl has to be. */
  sides: 1 | 2;
  target: number;
}

const PLAN = ["plan", "--base", "HEAD"];
const passesWith = (changes: number): RegExp =>
  new RegExp(`^The plan passes[^]*0 to add, ${changes} to change, 0 to remove`);

const WORKS: Work[] = [{
  name: "`check`",
  args: ["check", APPLICATIONS],
  expected: (count) => new RegExp(`Checked ${count} Applications: 0 errors`),
  sides: 1,
  target: 2,
}, {
  name: "`plan` of one value",
  args: PLAN,
  edit({ cwd, installs: [{ name, values }] }) {
    write(cwd, { [`values/${name}.yaml`]: `${values}\npodTerminationGracePeriodSecs: 77\n` });
  },
  expected: () => passesWith(1),
  sides: 1,
  target: 25,
}, {
  name: "`plan` of the shared template",
  args: PLAN,
  edit({ cwd }) {
    git(cwd, "checkout", "--quiet", "values");
    const template = `${CHART}/templates/service.yaml`;
    const text = Deno.readTextFileSync(`${cwd}/${template}`);
    write(cwd, { [template]: text.replace("  labels:\n", "  labels:\n    edited: label\n") });
  },
  expected: passesWith,
  sides: 2,
  target: 4,
}];

/** 1,000 Applications of one chart, with an empty cache, beside helm run once for each Application on every core. */
export async function* plans(dir: string, nyl: string): AsyncIterable<Case> {
  const [fleet] = await fleetsOf(dir, [1000]);
  if (!fleet) return;
  for (const work of WORKS) {
    work.edit?.(fleet);
    yield {
      work: `${work.name}, 1,000 Applications of one chart`,
      nyl: runOf(nyl, work, fleet),
      peer: helmFor(work, fleet, `${dir}/calls`),
      check: (ours) => assert.match(ours, work.expected(1000)),
    };
  }
}

/** The same with ten times as many Applications. */
export async function* growth(dir: string, nyl: string): AsyncIterable<Case> {
  const [small, large] = await fleetsOf(dir, [1000, 10_000]);
  if (!small) return;
  for (const work of WORKS) {
    work.edit?.(small);
    work.edit?.(large);
    yield {
      work: `${work.name}, 10,000 Applications of one chart`,
      nyl: runOf(nyl, work, large),
      peer: { name: "the same with 1,000", ...runOf(nyl, work, small), target: 1 / 12 },
      maxMegabytes: 1500,
      check(ours, theirs) {
        assert.match(ours, work.expected(10_000));
        assert.match(theirs, work.expected(1000));
      },
    };
  }
}

function runOf(nyl: string, { args }: Work, { cwd, env }: SharingFleet): Run {
  return { argv: [nyl, ...args], cwd, env, prepare: ["rm", "-rf", env.NYL_CACHE_DIR] };
}

/** `list` is a file in which to write helm's arguments. */
function helmFor({ sides, target }: Work, { cwd, env, installs }: SharingFleet, list: string): Peer {
  const calls = installs.map(({ name, namespace }) =>
    `${name} ${CHART} -n ${namespace} --values=values/${name}.yaml\n`
  );
  Deno.writeTextFileSync(list, calls.join("").repeat(sides));
  const argv = ["xargs", "-a", list, `-P${navigator.hardwareConcurrency}`, "-L1", "helm", "template"];
  return { name: `helm, for ${sides === 1 ? "one side" : "both sides"}`, argv, cwd, env, target };
}

/** A fleet of each size, or none if the charts are not at hand. */
async function fleetsOf(dir: string, counts: number[]): Promise<SharingFleet[]> {
  const given = Deno.env.get("NYL_BENCH_CHARTS");
  if (!given) {
    console.error("Set NYL_BENCH_CHARTS to time plans too.");
    return [];
  }
  const production = await productionOf(given);
  const env = { PATH: helmOnPath(`${dir}/bin`, "helm4"), NYL_CACHE_DIR: `${dir}/cache` };
  return counts.map((count) => {
    const installs = copiesOf(production, count);
    const cwd = `${dir}/${count}`;
    cpSync(`${given}/${CHART}`, `${cwd}/${CHART}`, { recursive: true });
    const valueFiles = installs.map(({ name, values }) => [`values/${name}.yaml`, values]);
    checkout(cwd, { ...Object.fromEntries(valueFiles), ...asApplications(installs) }, true);
    return { cwd, installs, env };
  });
}

/** Each copy has a namespace of its own, so those with a PersistentVolume, which has no namespace, are left out. */
function copiesOf(production: Install[], count: number): Install[] {
  const originals = production.filter(({ chart, name }) => chart === CHART && !name.startsWith("whitehall"));
  return Array.from({ length: count }, (_, at) => {
    const original = originals[at % originals.length];
    return { ...original, name: `app-${at}`, namespace: `team-${at}` };
  });
}
