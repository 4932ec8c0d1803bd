// @ts-check
// Search, and the keyboard. The page is complete without this script.
"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return Array.from(within.querySelectorAll(selector));
}

const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const agent = /** @type {HTMLSelectElement} */ (document.getElementById("agent"));
const caption = /** @type {HTMLElement} */ (document.getElementById("caption"));

/** @type {Map<HTMLElement, string>} */
const texts = new Map();

/**
 * @param {string} text
 * @returns {string}
 */
function fold(text) {
  return text.normalize("NFKC").toLowerCase();
}

/**
 * @param {HTMLElement} item
 * @param {string[]} words
 * @returns {boolean}
 */
function matches(item, words) {
  if (agent.value && !(item.dataset.agents ?? "").split("\n").includes(agent.value)) return false;
  if (words.length && !texts.has(item)) texts.set(item, fold(item.textContent ?? ""));
  return words.every((word) => texts.get(item)?.includes(word));
}

/** @returns {void} */
function filter() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  for (const section of all("main > section")) {
    const items = all("[data-agents]", section);
    for (const item of items) item.hidden = !matches(item, words);
    for (const group of all(".group", section)) {
      group.hidden = !group.querySelector("[data-agents]:not([hidden])");
    }
    const shown = items.filter((item) => !item.hidden).length;
    section.classList.toggle("unmatched", items.length > 0 && shown === 0);
    for (const count of all(`[data-count="${section.id}"]`)) count.textContent = String(shown);
  }
  for (const lane of all("[data-lane]")) {
    lane.hidden = agent.value !== "" && lane.dataset.lane !== agent.value;
  }
  const marks = all(".lanes a.mark");
  for (const mark of marks) {
    mark.classList.toggle("faded", Boolean(document.getElementById(target(mark))?.closest("[hidden]")));
  }
  const first = marks.find((mark) => !mark.closest("[hidden]"));
  if (first) makeTabStop(first);
}

/**
 * @param {HTMLElement} link
 * @returns {string}
 */
function target(link) {
  return (link.getAttribute("href") ?? "").slice(1);
}

/**
 * A link must lead somewhere even when its item is folded away or filtered out.
 * @param {string} id
 * @returns {void}
 */
function reveal(id) {
  const item = document.getElementById(id);
  if (!item) return;
  if (item.closest("[hidden]")) {
    search.value = agent.value = "";
    filter();
  }
  for (let part = item.closest("details"); part; part = part.parentElement?.closest("details") ?? null) {
    part.open = true;
  }
  item.tabIndex = -1;
  item.focus({ preventScroll: true });
  item.scrollIntoView();
}

/**
 * The whole timeline is one stop for Tab; the arrows move within it.
 * @param {HTMLElement} stop
 * @returns {void}
 */
function makeTabStop(stop) {
  for (const mark of all(".lanes a.mark")) mark.tabIndex = mark === stop ? 0 : -1;
}

/**
 * @param {HTMLElement} mark
 * @param {string} key
 * @returns {HTMLElement | undefined}
 */
function neighbour(mark, key) {
  const lanes = all("[data-lane]:not([hidden])").map((lane) => all("a.mark", lane)).filter((marks) => marks.length);
  const row = lanes.findIndex((marks) => marks.includes(mark));
  const lane = lanes[row];
  /** @type {(other: HTMLElement) => number} */
  const distance = (other) => Math.abs(other.getBoundingClientRect().x - mark.getBoundingClientRect().x);
  /** @type {(marks: HTMLElement[] | undefined) => HTMLElement | undefined} */
  const nearest = (marks) => marks?.reduce((best, other) => (distance(other) < distance(best) ? other : best));
  switch (key) {
    case "ArrowLeft": return lane[lane.indexOf(mark) - 1];
    case "ArrowRight": return lane[lane.indexOf(mark) + 1];
    case "ArrowUp": return nearest(lanes[row - 1]);
    case "ArrowDown": return nearest(lanes[row + 1]);
    case "Home": return lane[0];
    case "End": return lane[lane.length - 1];
    default: return undefined;
  }
}

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function touched(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const mark = touched(event, ".lanes a.mark");
  const next = mark && neighbour(mark, event.key);
  if (next) {
    makeTabStop(next);
    next.focus();
  } else if (event.key === "/" && event.target !== search) {
    search.focus();
  } else if (event.key === "Escape") {
    search.value = agent.value = "";
    filter();
  } else {
    return;
  }
  event.preventDefault();
});

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, (event) => {
    const mark = touched(event, ".lanes a.mark");
    if (mark) caption.textContent = mark.title;
  });
}

document.addEventListener("click", (event) => {
  const link = touched(event, "a[href^='#']");
  if (link && link.getAttribute("href") === location.hash) reveal(target(link));
});
window.addEventListener("hashchange", () => reveal(location.hash.slice(1)));
search.addEventListener("input", filter);
agent.addEventListener("change", filter);

for (const controls of all(".controls")) controls.hidden = false;
for (const lanes of all(".lanes")) lanes.scrollLeft = lanes.scrollWidth;
filter();
reveal(location.hash.slice(1));
