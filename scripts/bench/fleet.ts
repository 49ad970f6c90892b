import { type Case, counts, type Peer, sameObjects } from "./case.ts";
import {
  checkout,
  generator,
  inOwnFolder,
  PROJECT,
  releases,
  ROOT,
  templatedRelease,
  workloadChart,
  write,
} from "./fixtures.ts";
import type { Run } from "./measure.ts";

const EDITED = inOwnFolder("app-7", 7);

/** The previews, on templated releases with `inline`, one of which has been edited since the last commit. */
export function* fleet(dir: string, nyl: string[]): Iterable<Case> {
  const exports: Peer[] = [];
  for (const count of [1000, 10_000]) {
    const cwd = checkout(`${dir}/${count}`, {
      "nyl.toml": PROJECT,
      [ROOT]: generator("apps/**", "manifestGeneratePaths: inline"),
      ...releases(count, templatedRelease, inOwnFolder),
      ...workloadChart("chart"),
    }, true);
    write(cwd, { [EDITED]: templatedRelease("app-7").replace("port: 80\n", "port: 81\n") });
    const [out, helmOut, size] = [`${dir}/out`, `${dir}/helm`, count.toLocaleString("en")];
    const run = (command: string, ...args: string[]): Run => ({ argv: [...nyl, command, ROOT, ...args], cwd });
    const full = { ...run("export", "--out", out), prepare: ["rm", "-rf", out], name: `nyl export of ${size}` };
    const helm: Peer = {
      name: "helm template for each, on both cores",
      argv: ["sh", "-c", `seq 0 ${count - 1} | xargs -P2 -I@ sh -c 'helm template app-@ chart > ${helmOut}/app-@'`],
      cwd,
      prepare: ["mkdir", "-p", helmOut],
      target: 20,
      agrees() {
        for (let index = 0; index < count; index++) {
          const [ours, theirs] = [`${out}/app-${index}/manifests.yaml`, `${helmOut}/app-${index}`].map((it) =>
            Deno.readTextFileSync(it)
          );
          sameObjects(ours.replace("port: 81\n", "port: 80\n"), theirs);
        }
      },
    };
    // Linear growth is ten times the time.
    yield {
      work: `Export ${size} releases`,
      nyl: full,
      peers: exports.length === 0 ? [helm] : [{ ...exports[0], target: 1 / 10 }],
    };
    exports.push(full);

    const one = { name: "nyl render of one release", argv: [...nyl, "render", EDITED], cwd, target: 1 / 10 };
    const [diff, work] = [run("diff", "--base", "HEAD"), `Diff of one edit in ${size}`];
    yield {
      work,
      nyl: diff,
      peers: [{ ...full, target: 4 }, ...count === 1000 ? [one] : []],
      check: counts("\n~ ", 1),
    };
    yield {
      work: `Affected by one edit in ${size}`,
      nyl: run("affected", "--base", "HEAD"),
      peers: [full],
      check: counts("\n", 1),
    };
    yield { work: `Check ${size}`, nyl: run("check"), peers: [full], check: counts("0 errors, 0 warnings", 1) };
    yield { work: `Explain ${size}`, nyl: run("explain"), peers: [full], check: counts("taken as", count) };
  }
}
