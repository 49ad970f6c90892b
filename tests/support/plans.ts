import assert from "node:assert/strict";
import { repo, REPO_URL } from "./repo.ts";
import { app } from "./syncs/objects.ts";

/** Objects of the sync cases, with `shop` for their namespace and without a prefix in their names. */
const filled = (objects) =>
  JSON.parse(
    JSON.stringify(objects).replaceAll("CASE-", "").replaceAll("CASE", "shop").replaceAll("REPOSITORY", REPO_URL),
  );

/** A name without a dot is a folder with those objects. Any other is a file, as `repo` takes it. */
const filesOf = (folders) =>
  Object.fromEntries(
    Object.entries(folders).map(([name, content]) =>
      name.includes(".") ? [name, content] : [`${name}/all.yaml`, filled(content)]
    ),
  );

/** A repository whose root is root.yaml, with `base` committed and `head` written. `apps` is the root's folder. */
export function changedFleet(base, head = {}) {
  const checkout = repo({ "root.yaml": filled(app("apps")), ...filesOf({ apps: [app("web")], ...base }) });
  const start = checkout.commit();
  const run = async (command, args, options) => {
    const { code, stdout, stderr } = await checkout.nyl([command, "root.yaml", "-o", "json", ...args], options);
    assert.notEqual(stdout, "", stderr);
    return { code, stderr, ...JSON.parse(stdout) };
  };
  const fleet = {
    ...checkout,
    start,
    change(folders) {
      checkout.write(filesOf(folders));
      return fleet;
    },
    check: (...args) => run("check", args),
    diff: (...args) => run("diff", ["--base", start, ...args]),
    async plan(...args) {
      const plan = await run("plan", ["--base", start, ...args]);
      assert.equal(plan.code, plan.verdict === "blocked" ? 1 : 0);
      return plan;
    },
  };
  return fleet.change(head);
}

export const rulesOf = (findings) => findings.map(({ rule }) => rule);
export const messagesOf = (findings) => findings.map(({ message }) => message);

export const changesOf = ({ clusters }) => clusters.flatMap((it) => it.sections).flatMap((it) => it.changes);

/** Each change that has an effect, as a line: "Deployment web: update, restarts". */
export const effectsOf = (plan) =>
  changesOf(plan).filter(({ effect }) => effect)
    .map(({ kind, name, effect, restarts }) => `${kind} ${name}: ${effect}${restarts ? ", restarts" : ""}`).sort();
