import { exampleCheckout } from "../../support/example.ts";
import { baseEnv, nylOnPath } from "../../support/nyl.ts";

/**
 * The example with a pull request that makes `changes`, checked out as CI does: its merge into `target`, on no branch.
 * Since the pull request began, `target` has gained a change to the Application "priorities". `atBase` are files that
 * both have had from the start.
 */
export function pullRequest(changes, target = "main", atBase = {}) {
  const checkout = exampleCheckout();
  const start = checkout.commit(atBase);
  const priorities = "platform/priorities/release.yaml";
  const tip = checkout.commit({ [priorities]: checkout.read(priorities).replace("100000", "200000") });
  checkout.git("update-ref", `refs/remotes/origin/${target}`, tip);
  checkout.git("checkout", "--quiet", "--detach", start);
  const head = checkout.commit(changes);
  checkout.git("checkout", "--quiet", "--detach", tip);
  checkout.git("merge", "--quiet", "--no-ff", "--no-edit", head);

  /** Runs a job's script as a runner does. */
  async function runScript(script, variables) {
    const env = { ...baseEnv, PATH: `${nylOnPath()}:${baseEnv.PATH}`, NYL_CACHE_DIR: checkout.cache, ...variables };
    const options = { args: ["-eo", "pipefail", "-c", script], cwd: checkout.dir, env, clearEnv: true };
    const { code, stdout, stderr } = await new Deno.Command("bash", options).output();
    return { code, log: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
  }
  return { ...checkout, start, tip, head, target, runScript };
}
