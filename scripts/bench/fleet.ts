import assert from "node:assert/strict";
import { type Case, counts, exportedTo } from "./case.ts";
import { checkout, generator, PROJECT, releases, ROOT, templatedRelease, write } from "./fixtures.ts";
import type { Run } from "./measure.ts";

function fleet(dir: string, count: number, committed: boolean): string {
  return checkout(dir, { "nyl.toml": PROJECT, [ROOT]: generator(), ...releases(count, templatedRelease) }, committed);
}

/** Changes a port in the first `count` releases. */
function edit(dir: string, count: number): void {
  write(dir, releases(count, (name) => templatedRelease(name).replace("port: 80\n", "port: 81\n")));
}

export function* previews(dir: string, nyl: string): Iterable<Case> {
  const [small, large] = [1000, 10_000].map((count) => fleet(`${dir}/${count}`, count, true));
  const against = (command: string, cwd: string): Run => ({ argv: [nyl, command, ROOT, "--base", "HEAD"], cwd });
  for (const [size, cwd] of [["1,000", small], ["10,000", large]]) {
    edit(cwd, 1);
    yield {
      work: `\`diff --base\` of one edit in ${size} releases`,
      nyl: against("diff", cwd),
      check: counts("\n~ ", 1),
    };
  }

  edit(small, 1000);
  edit(large, 10_000);
  yield {
    work: "`affected --base` with 10,000 edited releases",
    nyl: against("affected", large),
    peer: { name: "the same with 1,000", ...against("affected", small), target: 1 / 12 },
    check(ours, theirs) {
      counts("\n", 10_000)(ours);
      counts("\n", 1000)(theirs);
    },
  };
}

/** `check` and `export`, which render every release. */
function wholeFleet(dir: string, nyl: string, count: number): Case[] {
  const [cwd, out, size] = [fleet(`${dir}/fleet`, count, false), `${dir}/out`, count.toLocaleString("en")];
  return [{
    work: `\`check\` of ${size} releases`,
    nyl: { argv: [nyl, "check", ROOT], cwd },
    check: counts("0 errors, 0 warnings", 1),
  }, {
    work: `\`export\` of ${size} releases`,
    nyl: { argv: [nyl, "export", ROOT, "--out", out], cwd, prepare: ["rm", "-rf", out] },
    check: () => assert.equal(exportedTo(out).length, count),
  }];
}

export function cores(dir: string, nyl: string): Case[] {
  const heldTo = (list: string, run: Run): Run => ({ ...run, argv: ["taskset", "--cpu-list", list, ...run.argv] });
  return wholeFleet(dir, nyl, 10_000).map((it) => ({
    ...it,
    nyl: heldTo("0,1", it.nyl),
    peer: { name: "the same on one core", ...heldTo("0", it.nyl), target: 1.6 },
  }));
}

export function memory(dir: string, nyl: string): Case[] {
  return wholeFleet(dir, nyl, 100_000).map((it) => ({ ...it, maxMegabytes: 1500 }));
}
