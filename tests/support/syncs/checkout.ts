import assert from "node:assert/strict";
import { effectsOf, rulesOf } from "../plans.ts";
import { repo } from "../repo.ts";
import { app } from "./objects.ts";

/** A Git repository for one sync case, with the base committed. */
export function checkoutOf({ id, base, head, tracking }) {
  const checkout = repo({}, null);
  const url = `file://${checkout.dir}`;
  checkout.git("remote", "add", "origin", url);
  const fill = (value) => JSON.parse(JSON.stringify(value).replaceAll("CASE", id).replaceAll("REPOSITORY", url));
  const files = (folders) =>
    Object.fromEntries(Object.entries(folders).map(([name, objects]) => [`${name}/all.yaml`, fill(objects)]));
  const root = fill(app("apps"));
  const settings = `[argocd.settings]\napplication.resourceTrackingMethod = "${tracking}"\n`;
  const baseCommit = checkout.commit({
    "root.yaml": root,
    "nyl.toml": settings,
    ...files({ apps: [app("web")], ...base }),
  });
  return { ...checkout, root, baseCommit, commitHead: () => checkout.commit(files(head)) };
}

/** A case's effects as sorted lines: "Deployment web: update, restarts". */
export function expectedEffects({ id, effects }) {
  return Object.entries(effects)
    .flatMap(([object, effect]) => [effect].flat().map((it) => `${object.replaceAll("CASE", id)}: ${it}`))
    .sort();
}

/** Asserts that `nyl plan` foresees what a case says will happen. */
export async function assertPlanned(syncCase, checkout) {
  const { code, stdout, stderr } = await checkout.nyl([
    "plan",
    "root.yaml",
    "--base",
    checkout.baseCommit,
    "-o",
    "json",
  ]);
  assert.notEqual(stdout, "", stderr);
  const plan = JSON.parse(stdout);
  const blocker = syncCase.fails ?? (syncCase.losesData && "deletes-data");
  assert.deepEqual([...new Set(rulesOf(plan.blockers))], blocker ? [blocker] : [], stdout);
  assert.equal(code, blocker ? 1 : 0);
  if (syncCase.fails) return;
  assert.deepEqual(effectsOf(plan), expectedEffects(syncCase));
}
