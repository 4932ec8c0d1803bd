// @ts-check
// Search, the keyboard, and comparing any two days. The page is complete without this script.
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

/** A search that matches more items than this is too vague for highlights to help. */
const MOST_HIGHLIGHTED = 300;
const MOST_UNFOLDED = 20;
const WORD = /\p{Ideographic}|(?:(?!\p{Ideographic})[\p{L}\p{M}\p{N}_])+/gu;

/** @type {HTMLDetailsElement[]} */
let unfolded = [];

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

/**
 * Wraps in a `mark` each stretch of text that `find` gives as its start and end.
 * @param {HTMLElement} within
 * @param {string} className
 * @param {(text: string) => number[][]} find
 * @returns {void}
 */
function markText(within, className, find) {
  const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  for (const node of nodes) {
    for (const [start, end] of find(node.data).sort((one, other) => other[0] - one[0])) {
      if (start >= node.length) continue;
      const found = node.splitText(start);
      found.splitText(Math.min(end - start, found.length));
      const mark = Object.assign(document.createElement("mark"), { className });
      found.replaceWith(mark);
      mark.append(found);
    }
  }
}

/**
 * Folding can change a text's length, so each folded unit remembers where it came from.
 * @param {string} text
 * @param {string[]} words
 * @returns {number[][]}
 */
function occurrences(text, words) {
  if (!words.some((word) => fold(text).includes(word))) return [];
  let folded = "";
  const origins = [];
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
    folded += fold(letter);
    while (origins.length < folded.length) origins.push([index, index + letter.length]);
  }
  const found = [];
  for (const word of words) {
    for (let at = folded.indexOf(word); at >= 0; at = folded.indexOf(word, at + word.length)) {
      found.push([origins[at][0], origins[at + word.length - 1][1]]);
    }
  }
  return found;
}

/**
 * Marks the words in the items that are shown, and unfolds the first few that hide one.
 * @param {string[]} words
 * @returns {void}
 */
function highlight(words) {
  const parents = new Set(all("mark.hit").map((hit) => hit.parentNode));
  for (const hit of all("mark.hit")) hit.replaceWith(...Array.from(hit.childNodes));
  for (const parent of parents) parent?.normalize();
  for (const details of unfolded) details.open = false;
  for (const item of words.length ? all("[data-agents]:not([hidden])").slice(0, MOST_HIGHLIGHTED) : []) {
    markText(item, "hit", (text) => occurrences(text, words));
  }
  const folded = all("mark.hit").filter((hit) => !hit.closest("summary")).flatMap((hit) => hit.closest("details") ?? []);
  unfolded = Array.from(new Set(folded)).filter((details) => !details.open).slice(0, MOST_UNFOLDED);
  for (const details of unfolded) details.open = true;
}

/** @returns {void} */
function filter() {
  // A page that became shorter would scroll under the reader's eyes.
  document.body.style.minHeight = `${window.scrollY + window.innerHeight}px`;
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
  highlight(words);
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
 * Shows, section by section, the blocks that only one of the two chosen days has.
 * @param {HTMLElement} chooser
 * @returns {void}
 */
function compare(chooser) {
  const blocks = /** @type {HTMLElement[]} */ (Array.from(chooser.querySelector("template")?.content.children ?? []));
  const days = all("option:checked", chooser).map((option) => option.dataset.blocks);
  const [old, now] = days.map((day) => (day ? day.split(" ").map((number) => blocks[Number(number)]) : []));
  const [output] = all(".comparison", chooser);
  output.replaceChildren();
  if (days[0] === undefined) return;
  const changed = [old.filter((block) => !now.includes(block)), now.filter((block) => !old.includes(block))];
  for (const heading of new Set([...now, ...old].map((block) => block.title))) {
    const sides = ["del", "ins"].map((tag, side) => {
      const own = changed[side].filter((block) => block.title === heading);
      const element = document.createElement(own.length ? tag : "div");
      element.append(...own.map((block) => block.cloneNode(true)));
      return element;
    });
    const vocabularies = sides.map((side) => new Set(side.textContent?.match(WORD)));
    if (!sides.some((side) => side.hasChildNodes())) continue;
    for (const [index, side] of sides.every((one) => one.hasChildNodes()) ? sides.entries() : []) {
      markText(side, "", (text) => Array.from(text.matchAll(WORD))
        .filter(([word]) => !vocabularies[1 - index].has(word))
        .map((word) => [word.index, word.index + word[0].length]));
    }
    const pair = Object.assign(document.createElement("div"), { className: "pair" });
    pair.append(...sides);
    output.append(Object.assign(document.createElement("h4"), { textContent: heading }), pair);
  }
  if (!output.hasChildNodes()) output.textContent = "The two say the same.";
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
  } else if (event.key === "Enter" && event.target === search) {
    document.querySelector("mark.hit")?.scrollIntoView({ block: "center" });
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

for (const chooser of all(".chooser")) chooser.addEventListener("change", () => compare(chooser));

for (const controls of all(".controls, .chooser")) controls.hidden = false;
for (const lanes of all(".lanes")) lanes.scrollLeft = lanes.scrollWidth;
filter();
reveal(location.hash.slice(1));
