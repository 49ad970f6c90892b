import { type Case, counts, type Peer, sameObjects } from "./case.ts";
import {
  checkout,
  type Files,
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

/** Templated releases, of which `app-7` has been edited since the last commit. Returns the folder and that file. */
function editedFleet(dir: string, files: Files, spec: string): [cwd: string, edited: string] {
  const edited = Object.keys(files)[7];
  checkout(dir, { "nyl.toml": PROJECT, [ROOT]: generator("apps/**", spec), ...files, ...workloadChart("chart") }, true);
  return [write(dir, { [edited]: files[edited].replace("port: 80\n", "port: 81\n") }), edited];
}

/** The previews. A folder for each release and `inline`, as `nyl init` has it, is the most work for them. */
export function* fleet(dir: string, nyl: string[]): Iterable<Case> {
  const exports: Peer[] = [];
  const [out, helmOut] = [`${dir}/out`, `${dir}/helm`];
  const runIn = (cwd: string, command: string, ...args: string[]): Run => ({
    argv: [...nyl, command, ROOT, ...args],
    cwd,
  });
  const exportOf = (cwd: string, name: string): Peer => ({
    ...runIn(cwd, "export", "--out", out),
    prepare: ["rm", "-rf", out],
    name,
  });
  const diffOf = (work: string, cwd: string, edited: string | undefined): Case => ({
    work,
    nyl: runIn(cwd, "diff", "--base", "HEAD"),
    peers: [
      { ...exportOf(cwd, "nyl export of it"), target: 4 },
      ...edited
        ? [{ name: "or: nyl render of one release", argv: [...nyl, "render", edited], cwd, target: 1 / 10 }]
        : [],
    ],
    check: counts("\n~ ", 1),
  });

  const flat = editedFleet(`${dir}/flat`, releases(1000, templatedRelease), "");
  yield diffOf("Diff of one edit in 1,000, without annotations, 100 to a folder", ...flat);
  for (const count of [1000, 10_000]) {
    const files = releases(count, templatedRelease, inOwnFolder);
    const [cwd, edited] = editedFleet(`${dir}/${count}`, files, "manifestGeneratePaths: inline");
    const size = count.toLocaleString("en");
    const run = (command: string, ...args: string[]): Run => runIn(cwd, command, ...args);
    const full = exportOf(cwd, `nyl export of ${size}`);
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

    yield diffOf(`Diff of one edit in ${size}`, cwd, count === 1000 ? edited : undefined);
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
