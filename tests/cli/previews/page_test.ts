// The page of a report, in Chromium, which is given the file and no network.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { app, fleet } from "../../support/fleet.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { formatted, object, report, reviewOf, section, workload } from "../../support/reviews.ts";
import { needs, requireTool } from "../../support/tools.ts";

const PHONE = { viewport: { width: 375, height: 700 } };

/**
 * Registers a test that gets the open page of what `make` returns, which is a review or HTML. The test fails on any
 * error in the page, and on any request but the file's.
 */
function testPage(name, make, options, use) {
  Deno.test(name, { ...needs("chromium"), sanitizeOps: false, sanitizeResources: false }, async () => {
    const file = `${tempDir()}/report.html`;
    const made = await make();
    Deno.writeTextFileSync(file, typeof made === "string" ? made : formatted(made, "html"));
    const browser = await chromium.launch({
      executablePath: requireTool("chromium"),
      args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"],
    });
    try {
      const page = await browser.newPage({ offline: true, ...options });
      const troubles = [];
      page.on("pageerror", (error) => troubles.push(error.message));
      page.on("console", (message) => troubles.push(message.text()));
      page.on("dialog", (dialog) => troubles.push(dialog.message()));
      page.on("request", (request) => request.url().startsWith(`file://${file}`) || troubles.push(request.url()));
      await page.goto(`file://${file}`);
      await use(page);
      assert.deepEqual(troubles, []);
    } finally {
      await browser.close();
    }
  });
}

const settings = (name, data) => object("ConfigMap", name, { data });
const pod = (name, image) => workload(name, { containers: [{ name, image }] });
const EFFECTS = { add: "create", change: "update", remove: "delete" };
const decorate = ({ action, identity }) => ({ effect: EFFECTS[action], restarts: identity.kind === "Deployment" });

const plan = () => ({
  reports: ["eu", "us"].map((environment) =>
    report([
      section("web", [pod("web", "shop/web:1.4.0")], [
        pod("web", "shop/web:1.5.0"),
        settings("new", { k: environment }),
      ], { decorate }),
      section("db", [object("PersistentVolumeClaim", "data")], [], { decorate }),
    ], environment)
  ),
  plan: {
    verdict: "blocked",
    blockers: [{ severity: "error", rule: "data-loss", message: "its data is lost", application: "db" }],
    remarks: [],
    baseErrors: [],
    waived: 0,
  },
});

const headings = (page) => page.locator("article h3 a").allTextContents();
const waitForCount = (page, count) => page.getByRole("status").getByText(count).waitFor();

testPage("the page has the verdict, a tree, and diffs side by side with the changed words", plan, {}, async (page) => {
  assert.match(await page.locator("h1").textContent(), /^The plan is blocked\. 2 to add, 2 to change, 2 to remove\.$/);
  assert.ok(await page.getByText("its data is lost").isVisible());
  const tree = await page.getByRole("navigation").getByRole("link").allTextContents();
  assert.deepEqual(tree.slice(0, 7), [
    "eu",
    "web",
    "~Deployment shop/web",
    "+ConfigMap shop/new",
    "db",
    "-PersistentVolumeClaim shop/data",
    "us",
  ]);
  const [removed, added] = [page.locator("del").first(), page.locator("ins").first()];
  assert.deepEqual([await removed.textContent(), await added.textContent()], ["4", "5"]);
  const [left, right] = [await removed.boundingBox(), await added.boundingBox()];
  assert.ok(left.y === right.y && left.x < right.x);
});

testPage("search and the filters narrow the tree and the changes together", plan, {}, async (page) => {
  await page.getByLabel("Effect").selectOption("deleted");
  assert.deepEqual(await headings(page), Array(2).fill("-PersistentVolumeClaim shop/data"));
  assert.equal(await page.getByRole("navigation").getByText("Deployment").count(), 0);
  await page.getByLabel("Effect").selectOption("");
  await page.getByLabel("Kind").selectOption("ConfigMap");
  assert.deepEqual(await headings(page), Array(2).fill("+ConfigMap shop/new"));
  await page.getByLabel("Kind").selectOption("");
  await page.getByRole("searchbox").fill("WEB:1.5 us");
  assert.deepEqual(await headings(page), ["~Deployment shop/web"]);
  await page.getByRole("searchbox").fill("walrus");
  assert.ok(await page.getByText("Nothing here matches.").isVisible());
});

testPage("a link leads to one change, also in a fresh window", plan, {}, async (page) => {
  await page.getByRole("navigation").getByRole("link", { name: "shop/new" }).last().click();
  await waitForCount(page, "1 of 6");
  assert.match(page.url(), /#us\/web\/ConfigMap\/shop\/new$/);
  await page.reload();
  assert.deepEqual(await headings(page), ["+ConfigMap shop/new"]);
  assert.match(await page.locator("article").textContent(), /k: us/);
  await page.getByRole("link", { name: "Show everything" }).click();
  await waitForCount(page, "6 of 6");
});

testPage("the page works by keyboard", plan, {}, async (page) => {
  const focused = () => page.evaluate(() => document.activeElement.querySelector("h3 a")?.textContent);
  for (const key of "jjjk") await page.keyboard.press(key);
  assert.equal(await focused(), "+ConfigMap shop/new");
  await page.keyboard.type("/deployment");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "~Deployment shop/web");
  // From the search box past the two filters and the tree's title, to its first branch.
  for (const key of ["/", "Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.getByLabel("Contents of eu").getAttribute("aria-expanded"), "false");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await waitForCount(page, "1 of 6");
});

testPage("the page follows the reader's light or dark setting", plan, {}, async (page) => {
  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    const { color, backgroundColor } = await page.evaluate(() => ({ ...getComputedStyle(document.body) }));
    return [backgroundColor, color].map((rgb) => Number(/\d+/.exec(rgb)) > 128 ? "light" : "dark");
  };
  assert.deepEqual([await brightness("light"), await brightness("dark")], [["light", "dark"], ["dark", "light"]]);
});

const longLine = () =>
  reviewOf(section("w".repeat(200), ...["a", "b"].map((end) => [settings("c", { k: `${"x".repeat(500)} ${end}` })])));

testPage(
  "on a phone nothing is wider than the screen, and the sides stand one above the other",
  longLine,
  PHONE,
  async (page) => {
    await page.getByText("Applications and objects").click();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    const [removed, added] = [await page.locator(".del").boundingBox(), await page.locator(".ins").boundingBox()];
    assert.ok(removed.x === added.x && removed.y < added.y);
  },
);

const MARKUP = `</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>"'&lt;`;

function markupEverywhere() {
  const changes = section(MARKUP, [object(MARKUP, MARKUP, { [MARKUP]: "a" })], [
    object(MARKUP, MARKUP, { [MARKUP]: "b" }),
  ]);
  return {
    reports: [{ ...report([{ ...changes, notes: [MARKUP] }], MARKUP), warnings: [MARKUP] }],
    files: [{ status: "not compared", path: MARKUP, readers: [{ name: MARKUP, reason: MARKUP, remedy: MARKUP }] }],
    tools: [{ name: "helm", version: MARKUP }],
  };
}

testPage("users' text stays text", markupEverywhere, {}, async (page) => {
  assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
  await page.locator("article h3 a").click();
  await page.getByRole("link", { name: "Show everything" }).waitFor();
  assert.deepEqual(await headings(page), [`~${MARKUP} shop/${MARKUP}`]);
});

const large = () =>
  reviewOf(...Array.from({ length: 1000 }, (_, index) => {
    const side = (tag) => [..."abcde"].map((letter) => pod(`web-${index}${letter}`, `web:${tag}`));
    return section(`app-${index}`, side(1), side(2));
  }));

testPage("of 5,000 changes only those in view become elements, and each can be found", large, {}, async (page) => {
  const elements = () => page.locator("*").count();
  await waitForCount(page, "5000 of 5000");
  assert.ok(await elements() < 5000);
  await page.getByRole("searchbox").fill("web:2");
  assert.ok(await elements() < 5000);
  await page.keyboard.press("Enter");
  await page.keyboard.press("End");
  await page.locator("article").nth(50).waitFor();
  await page.getByRole("searchbox").fill("web-999e");
  assert.deepEqual(await headings(page), ["~Deployment shop/web-999e"]);
});

async function pageOfDiff() {
  const state = (k) => ({
    "apps/a.yaml": [...app("a", `k: ${k}`), object("Secret", "a", { stringData: { k: `${k}-pw` } })],
  });
  return succeeded(await fleet(state("old")).write(state("new")).run("diff", "--base", "HEAD", "-o", "html"));
}

testPage("the page that nyl diff prints runs, and has no Secret's value", pageOfDiff, {}, async (page) => {
  assert.deepEqual(await headings(page), ["~ConfigMap apps/a", "~Secret apps/a"]);
  assert.deepEqual(await page.locator("ins").allTextContents(), ["new", "after"]);
  assert.doesNotMatch(await page.content(), /(old|new)-pw/);
});
