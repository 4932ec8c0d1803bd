// @ts-check
// Search, the keyboard, and choosing two days to compare. The page is complete without this script.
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
const sectionsBar = /** @type {HTMLElement} */ (document.querySelector("nav"));

/** Matches are marked in batches of about this many, so that a vague search does not freeze the page. */
const BATCH = 500;
const MOST_UNFOLDED = 20;

/** @type {HTMLDetailsElement[]} */
let unfolded = [];
/** The matches that are marked so far, in the page's order. @type {HTMLElement[]} */
let hits = [];
/** Marks the next of them. @type {Iterator<HTMLElement>} */
let unmarked = [].values();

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
 * Wraps each match in the items in a `mark`, as it is asked for.
 * @param {HTMLElement[]} items
 * @param {string[]} words
 * @returns {Iterator<HTMLElement>}
 */
function* markMatches(items, words) {
  for (const item of items) {
    const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
    for (let node of nodes) {
      let done = 0;
      for (const [start, end] of occurrences(node.data, words).sort((one, other) => one[0] - other[0])) {
        if (start < done) continue;
        const found = node.splitText(start - done);
        [node, done] = [found.splitText(end - start), end];
        const mark = Object.assign(document.createElement("mark"), { className: "hit", tabIndex: -1 });
        found.replaceWith(mark);
        mark.append(found);
        yield mark;
      }
    }
  }
}

/** @returns {void} */
function markBatch() {
  for (let count = 0; count < BATCH; count += 1) {
    const next = unmarked.next();
    if (next.done) return;
    hits.push(next.value);
  }
}

/**
 * Unfolds what hides an element.
 * @param {HTMLElement} element
 * @returns {HTMLDetailsElement[]} those that were folded
 */
function unfoldAround(element) {
  const opened = [];
  for (let part = element.closest("details"); part; part = part.parentElement?.closest("details") ?? null) {
    if (part.open || part.firstElementChild?.contains(element)) continue;
    part.open = true;
    opened.push(part);
  }
  return opened;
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
 * Marks the words in the items that are shown. In the first few, each word's first match is unfolded.
 * @param {string[]} words
 * @returns {void}
 */
function highlight(words) {
  const parents = new Set(hits.map((hit) => hit.parentNode));
  for (const hit of hits) hit.replaceWith(...Array.from(hit.childNodes));
  for (const parent of parents) parent?.normalize();
  for (const details of unfolded) details.open = false;
  [hits, unfolded] = [[], []];
  const items = words.length ? all("[data-agents]:not([hidden])") : [];
  unmarked = markMatches(items, words);
  markBatch();
  for (const item of items.slice(0, MOST_UNFOLDED)) {
    const own = all("mark.hit", item);
    const firsts = words.flatMap((word) => own.find((hit) => fold(hit.textContent ?? "").includes(word)) ?? []);
    unfolded.push(...firsts.flatMap(unfoldAround));
  }
}

/**
 * Moves the focus to the match after `from`, or before it, going round at the ends.
 * @param {HTMLElement | null} from
 * @param {boolean} backwards
 * @returns {void}
 */
function focusMatch(from, backwards) {
  const place = from ? hits.indexOf(from) : backwards ? 0 : -1;
  if (place === hits.length - 1) markBatch();
  const next = hits.at((place + (backwards ? -1 : 1)) % hits.length);
  if (!next) return;
  unfolded.push(...unfoldAround(next));
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "center" });
}

/**
 * Scrolls to the first match, unless one is in sight already. On a phone that would take the search box away.
 * @returns {void}
 */
function keepMatchInSight() {
  if (getComputedStyle(sectionsBar).position !== "sticky") return;
  const top = sectionsBar.getBoundingClientRect().bottom;
  const shown = hits.filter((hit) => hit.checkVisibility());
  const boxes = shown.map((hit) => hit.getBoundingClientRect());
  if (boxes.some((box) => box.top >= top && box.bottom <= window.innerHeight)) return;
  if (shown.length) shown[0].scrollIntoView({ block: "center" });
  else window.scrollTo(0, 0);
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
    const shown = items.filter((item) => !item.hidden);
    section.classList.toggle("unmatched", items.length > 0 && shown.length === 0);
    const counted = shown.filter((item) => !item.hasAttribute("data-uncounted"));
    for (const count of all(`[data-count="${section.id}"]`)) count.textContent = String(counted.length);
  }
  highlight(words);
  for (const lane of all("[data-lane]")) {
    lane.hidden = agent.value !== "" && lane.dataset.lane !== agent.value;
  }
  const marks = all(".lanes a.mark");
  for (const mark of marks) {
    mark.classList.toggle("faded", Boolean(document.getElementById(target(mark))?.closest("[hidden]")));
  }
  makeTabStop(marks.find((mark) => !mark.closest("[hidden]")));
  if (words.length) keepMatchInSight();
}

/**
 * Shows the comparison of the two chosen days, the earlier on the left. atwz has made them all: see comparison.rs.
 * @param {HTMLElement} chooser
 * @returns {void}
 */
function compare(chooser) {
  const [output] = all(".comparison", chooser);
  const chosen = all("select", chooser).map((select) => /** @type {HTMLSelectElement} */ (select).value);
  if (chosen.includes("")) return output.replaceChildren();
  /** @type {string[]} */
  const pieces = JSON.parse(chooser.dataset.pieces ?? "");
  /** @type {number[][][]} */
  const comparisons = JSON.parse(chooser.dataset.comparisons ?? "");
  const [newer, older] = chosen.map(Number).sort((one, other) => one - other);
  const html = (comparisons[older][newer] ?? []).map((number) => pieces[number]).join("");
  output.innerHTML = html || "The two say the same.";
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
  unfoldAround(item);
  if (item instanceof HTMLDetailsElement) item.open = true;
  item.tabIndex = -1;
  item.focus({ preventScroll: true });
  item.scrollIntoView();
}

/**
 * The whole timeline is one stop for Tab; the arrows move within it.
 * @param {HTMLElement | undefined} stop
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
  } else if (event.key === "Enter" && (event.target === search || touched(event, "mark.hit"))) {
    focusMatch(touched(event, "mark.hit"), event.shiftKey);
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
makeTabStop(all(".lanes a.mark")[0]);
reveal(location.hash.slice(1));
