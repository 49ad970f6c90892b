// The script of the page, which runs in the reader's browser as it stands here.

// @ts-check
/// <reference lib="dom" />
/** @import { PageApplication, PageChange, PageData, PageNode, PageTopic, Row, Words } from "./data.ts" */

/** A list gets this many items at a time, and a diff this many rows. */
const BATCH = { changes: 40, tree: 100, points: 20, rows: 300 };

const headline = /** @type {HTMLElement} */ (document.querySelector("#headline"));
const filters = /** @type {HTMLFormElement} */ (document.querySelector("#filters"));
const search = /** @type {HTMLInputElement} */ (document.querySelector("#search"));
const effect = /** @type {HTMLSelectElement} */ (document.querySelector("#effect"));
const kind = /** @type {HTMLSelectElement} */ (document.querySelector("#kind"));
const outline = /** @type {HTMLDetailsElement} */ (document.querySelector("#outline"));
const main = byId("changes");

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent);

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The only way in which anything gets into the page. A string among the children becomes a text node.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Appends the first items to `parent`, and a button for the next. Returns that button.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {number} batch
 * @param {(item: T, index: number) => HTMLElement} render
 */
function appendInBatches(parent, items, batch, render) {
  const more = element("button", { type: "button", className: "more", onclick: appendNext });
  let shown = 0;
  function appendNext() {
    const added = items.slice(shown, shown + batch).map((item, index) => render(item, shown + index));
    more.before(...added);
    shown += added.length;
    more.textContent = `Show more (${items.length - shown} left)`;
    if (document.activeElement === more) Object.assign(added[0], { tabIndex: -1 }).focus();
    if (shown === items.length) more.remove();
  }
  parent.append(more);
  appendNext();
  return more;
}

// The overview

/** @param {PageTopic} topic */
function renderTopic({ title, isGrave, count, points }) {
  const summary = element("summary", {}, title, " ", badge(String(count)));
  const details = element("details", { className: isGrave ? "topic grave" : "topic", open: isGrave }, summary);
  appendInBatches(details, points, BATCH.points, ([first, ...rest]) => {
    return element("p", {}, first, ...rest.map((line) => element("span", {}, line)));
  });
  return details;
}

/** @param {string} text */
function badge(text) {
  return element("span", { className: "badge" }, text);
}

// Filters

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values One for each change that has it.
 */
function addOptions(select, values) {
  const groups = Map.groupBy(values.toSorted(), (value) => value);
  for (const [value, { length }] of groups) select.append(element("option", { value }, `${value} (${length})`));
}

/** @type {Map<PageChange, string>} */
const searchTexts = new Map();

/** @param {PageChange} change */
function searchTextOf(change) {
  let text = searchTexts.get(change);
  if (text === undefined) {
    const lines = [`${change.kind} ${change.name}`, ...change.labels, ...change.remarks, ...change.rows.map(textOfRow)];
    text = lines.join("\n").toLowerCase();
    searchTexts.set(change, text);
  }
  return text;
}

/** @param {Row} row */
function textOfRow(row) {
  if (row.type === "changed") return `${row.base?.join("") ?? ""}\n${row.head?.join("") ?? ""}`;
  return row.type === "same" ? row.text : row.field;
}

/**
 * The Applications with those of their changes that pass the filters. Every word of the search has to be found.
 * @returns {PageApplication[]}
 */
function filtered() {
  const words = search.value.toLowerCase().split(/\s+/).filter((word) => word !== "");
  return data.applications.flatMap((application) => {
    const { environment, name, status, notes } = application;
    const ownText = [environment?.name, name, status, ...notes].join("\n").toLowerCase();
    const missing = words.filter((word) => !ownText.includes(word));
    const changes = application.changes.filter((change) =>
      (effect.value === "" || change.effects.includes(effect.value)) &&
      (kind.value === "" || change.kind === kind.value) &&
      missing.every((word) => searchTextOf(change).includes(word))
    );
    const passesItself = missing.length === 0 && effect.value === "" && kind.value === "";
    return changes.length > 0 || passesItself ? [{ ...application, changes }] : [];
  });
}

/**
 * Only what the link in the address stands for.
 * @param {PageApplication[]} applications
 */
function linked(applications) {
  const target = location.hash.slice(1);
  if (target === "") return applications;
  const isWithin = (/** @type {PageNode} */ { link }) => `${link}/`.startsWith(`${target}/`);
  return applications
    .map((application) => ({ ...application, changes: application.changes.filter(isWithin) }))
    .filter((application) => isWithin(application) || application.changes.length > 0);
}

// The tree

/** @param {PageApplication[]} applications */
function renderTree(applications) {
  const isSmall = countChanges(applications) <= BATCH.changes;
  const applicationList = (/** @type {PageApplication[]} */ some) =>
    treeList(some, (application) => {
      const objects = () => treeList(application.changes, (change) => treeItem(linkToChange(change)));
      return treeBranch(application, application.changes.length, isSmall, objects);
    });
  const environments = [...Map.groupBy(applications, ({ environment }) => environment?.link).values()];
  if (!applications[0]?.environment) return applicationList(applications);
  return treeList(environments, (own, index) => {
    const environment = /** @type {PageNode} */ (own[0].environment);
    return treeBranch(environment, countChanges(own), isSmall || index === 0, () => applicationList(own));
  });
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} render
 */
function treeList(items, render) {
  const list = element("div", { role: "list" });
  appendInBatches(list, items, BATCH.tree, render);
  return list;
}

/** @param {(Node | string)[]} line */
function treeItem(...line) {
  return element("div", { role: "listitem" }, element("div", { className: "node" }, ...line));
}

/**
 * @param {PageNode} node
 * @param {number} count
 * @param {boolean} isOpen
 * @param {() => HTMLElement} renderChildren Called each time the branch is opened.
 */
function treeBranch({ name, link }, count, isOpen, renderChildren) {
  const toggle = element("button", { type: "button", ariaLabel: `Contents of ${name}`, disabled: count === 0 });
  const item = treeItem(toggle, element("a", { href: `#${link}` }, name), badge(String(count)));
  function setOpen(/** @type {boolean} */ open) {
    toggle.ariaExpanded = String(open);
    if (open) item.append(renderChildren());
    else item.children[1]?.remove();
  }
  toggle.onclick = () => setOpen(toggle.ariaExpanded !== "true");
  setOpen(isOpen);
  return item;
}

/** @param {PageApplication[]} applications */
function countChanges(applications) {
  return applications.reduce((count, { changes }) => count + changes.length, 0);
}

// The changes

/** @param {PageChange} change */
function linkToChange(change) {
  const sign = element("span", { className: "sign" }, change.sign);
  sign.dataset.sign = change.sign;
  return element("a", { href: `#${change.link}` }, sign, element("b", {}, change.kind), " ", change.name);
}

/** @param {PageApplication} application */
function renderApplication({ environment, name, link, status, notes }) {
  const path = environment ? [element("a", { href: `#${environment.link}` }, environment.name), " / "] : [];
  const title = element("h2", {}, ...path, element("a", { href: `#${link}` }, name), " ", badge(status));
  return element("div", { className: "application" }, title, ...notes.map((note) => element("p", {}, note)));
}

/** @param {PageChange} change */
function renderChange(change) {
  const labels = element("span", { className: "labels" }, change.labels.join("; "));
  const hasBothSides = change.sign === "~";
  const diff = element("div", { className: hasBothSides ? "diff both" : "diff" });
  appendInBatches(diff, change.rows, BATCH.rows, (row) => renderRow(row, hasBothSides));
  const remarks = change.remarks.map((remark) => element("p", {}, remark));
  return element("article", { tabIndex: -1 }, element("h3", {}, linkToChange(change), " ", labels), diff, ...remarks);
}

/**
 * @param {Row} row
 * @param {boolean} hasBothSides
 */
function renderRow(row, hasBothSides) {
  if (row.type === "hunk") return element("div", { className: "hunk" }, row.field);
  if (row.type === "same") {
    const copy = element("div", { className: "copy", ariaHidden: "true" }, row.text);
    return element("div", { className: "row" }, element("div", {}, row.text), copy);
  }
  const cells = [renderCell(row.base, "del"), renderCell(row.head, "ins")];
  return element("div", { className: "row" }, ...cells.filter((cell) => hasBothSides || cell.className !== "absent"));
}

/**
 * @param {Words | undefined} words
 * @param {"del" | "ins"} tag
 */
function renderCell(words, tag) {
  if (!words) return element("div", { className: "absent" });
  return element("div", { className: tag }, ...words.map((text, index) => index % 2 ? element(tag, {}, text) : text));
}

const nearEnd = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting || !(target instanceof HTMLElement)) continue;
    target.click();
    // Observing anew reports the button again if it is still in view.
    nearEnd.unobserve(target);
    nearEnd.observe(target);
  }
}, { rootMargin: "600px" });

/** @param {PageApplication[]} applications */
function showChanges(applications) {
  const parts = applications.flatMap((application) => [
    () => renderApplication(application),
    ...application.changes.map((change) => () => renderChange(change)),
  ]);
  nearEnd.disconnect();
  main.replaceChildren(...parts.length === 0 ? [element("p", {}, "Nothing here matches.")] : []);
  nearEnd.observe(appendInBatches(main, parts, BATCH.changes, (render) => render()));
  byId("count").textContent = `${countChanges(applications)} of ${countChanges(data.applications)} objects`;
  byId("everything").hidden = location.hash.length <= 1;
}

function applyFilters() {
  const applications = filtered();
  byId("tree").replaceChildren(renderTree(applications));
  showChanges(linked(applications));
}

function followLink() {
  showChanges(linked(filtered()));
  main.focus({ preventScroll: true });
  main.scrollIntoView();
}

// The keyboard

/** @param {1 | -1} step */
function focusNextChange(step) {
  const articles = [...main.querySelectorAll("article")];
  const current = articles.findIndex((article) => article.contains(document.activeElement));
  const next = articles[current === -1 ? 0 : current + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView();
}

/** @type {Record<string, () => void>} */
const KEYS = { "/": () => search.focus(), "j": () => focusNextChange(1), "k": () => focusNextChange(-1) };

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = [search, effect, kind].some((field) => field === event.target);
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
}

function start() {
  headline.textContent = data.headline;
  headline.className = data.tone;
  byId("footnotes").textContent = data.footnotes.join(" ");
  byId("topics").append(...data.topics.map(renderTopic));
  filters.hidden = byId("columns").hidden = data.applications.length === 0;
  outline.open = matchMedia("(width > 800px)").matches;

  const changes = data.applications.flatMap((application) => application.changes);
  addOptions(effect, changes.flatMap((change) => change.effects));
  addOptions(kind, changes.map((change) => change.kind));
  filters.oninput = applyFilters;
  filters.onsubmit = (event) => event.preventDefault();
  search.onkeydown = (event) => event.key === "Enter" ? focusNextChange(1) : undefined;
  addEventListener("hashchange", followLink);
  addEventListener("keydown", onKey);
  applyFilters();
  if (location.hash.length > 1) followLink();
}

start();
