// @ts-check
// Uses the pages that zone.sh, review.sh and imported.sh wrote as a person would: by mouse, by keyboard, on a phone, in the dark.
"use strict";

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContextOptions & {file?: string}} Setting */

const FOLDER = process.argv[2];
const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
const OFFLINE_FLAGS = [
  "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync",
];

/** @type {{name: string, setting: Setting, body: (page: Page) => Promise<void>}[]} */
const tests = [];

/** @type {(name: string, setting: Setting, body: (page: Page) => Promise<void>) => void} */
const test = (name, setting, body) => void tests.push({ name, setting, body });

/** @type {(page: Page, selector: string) => Promise<string[]>} */
const shown = (page, selector) => page.locator(`${selector}:visible`).allInnerTexts();

/** @type {(page: Page) => Promise<void>} */
const unfold = (page) => page.evaluate(() => document.querySelectorAll("details").forEach((one) => (one.open = true)));

/** @type {(page: Page) => Promise<string>} */
const focused = (page) => page.evaluate(() => document.activeElement?.getAttribute("title") ?? "");

test("each agent has a lane", {}, async (page) => {
  assert.deepEqual((await shown(page, "[data-lane] b")).sort(), ["Ada", "billing", "shop", "shop-api", "shop-ui"]);
});

test("search narrows the ledger, in any script, and Escape clears it", {}, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("PENNIES lose");
  assert.deepEqual(await shown(page, "#decisions h3"), ["Store prices as whole cents"]);
  assert.deepEqual(await shown(page, "[data-count=decisions]"), ["1"]);
  assert.deepEqual(await shown(page, "#promises .no-match"), ["Nothing here matches."]);
  await page.fill("#search", "退款");
  assert.deepEqual(await shown(page, "#decisions h3"), ["退款按订单号去重"]);
  await page.keyboard.press("Escape");
  assert.equal((await shown(page, "#decisions h3")).length, 3);
});

test("choosing an agent hides the others", {}, async (page) => {
  await page.selectOption("#agent", "billing");
  assert.deepEqual(await shown(page, "[data-lane] b"), ["billing"]);
  assert.equal((await shown(page, "#decisions h3")).length, 2);
});

test("a link reaches its item even when that is filtered out", {}, async (page) => {
  await page.fill("#search", "pennies");
  await page.click("#decisions a:text('Store prices as floats'):visible");
  await page.waitForSelector(".superseded:target");
});

test("the timeline is one tab stop, and arrows and Enter lead to an item", {}, async (page) => {
  assert.equal(await page.locator(".lanes a[tabindex='0']").count(), 1);
  await page.locator("#now a").last().focus();
  await page.keyboard.press("Tab");
  assert.match(await focused(page), /^1 Feb 09:00/);
  await page.focus("[data-lane=shop] a.mark");
  await page.keyboard.press("End");
  assert.match(await focused(page), /shop · send: .*Ship refunds/);
  await page.keyboard.press("ArrowDown");
  assert.match(await focused(page), /10 Feb 10:00 · shop-api · checkpoint/);
  await page.keyboard.press("ArrowRight");
  assert.match(await page.innerText("#caption"), /11 Feb 15:30/);
  await page.keyboard.press("Enter");
  await page.waitForSelector("details[open]:target:focus");
});

test("checkpoints stand side by side, with the changed words marked", {}, async (page) => {
  await page.click("#checkpoints summary:has-text('11 Feb')");
  assert.deepEqual(await shown(page, "del mark"), ["three", "8080"]);
  assert.deepEqual(await shown(page, "ins strong mark"), ["five"]);
  assert.deepEqual(await shown(page, "ins pre mark"), ["9090"]);
  const [old, now] = await Promise.all(["del", "ins"].map((side) => page.locator(`${side}:has(mark)`).first().boundingBox()));
  assert.ok(old && now && old.y === now.y && old.x + old.width <= now.x);
});

test("a thread opens by keyboard, and its Markdown is rendered", {}, async (page) => {
  await page.focus("#documents summary");
  await page.keyboard.press("Enter");
  assert.deepEqual(await shown(page, ".message :is(strong, td, code)"), ["Friday", "API", "you", "src/refund.rs"]);
});

test("every item has its own link, and every link has a target", { file: "markup.html" }, async (page) => {
  const faults = await page.evaluate(() => {
    const ids = Array.from(document.querySelectorAll("[id]"), (element) => element.id);
    const links = Array.from(document.querySelectorAll("a"), (link) => link.getAttribute("href") ?? "");
    const items = Array.from(document.querySelectorAll("article, .events li, #checkpoints details"));
    return [
      ...ids.filter((id, index) => ids.indexOf(id) !== index),
      ...links.filter((link) => !ids.includes(link.slice(1))),
      ...items.filter((item) => !item.querySelector(`a[href="#${item.id}"]`)).map((item) => item.outerHTML),
    ];
  });
  assert.deepEqual(faults, []);
});

test("a link from outside unfolds its item", {}, async (page) => {
  const url = `${page.url()}#${await page.locator(".message").last().getAttribute("id")}`;
  await page.goto("about:blank");
  await page.goto(url);
  const box = await page.locator(".message:target").boundingBox();
  assert.ok(box && box.y >= 0 && box.y < 800);
});

for (const bypassCSP of [false, true]) {
  test(`agents' markup stays text ${bypassCSP ? "even without" : "with"} the security policy`, { file: "markup.html", bypassCSP }, async (page) => {
    await unfold(page);
    assert.equal(await page.evaluate("window.ran"), undefined);
    assert.equal(await page.locator("main :is(script, style, img, iframe, [onerror])").count(), 0);
    for (const section of ["decisions", "checkpoints", "documents", "promises", "activity"]) {
      assert.match(await page.innerText(`main > #${section}`), /<script>window\.ran=1<\/script>/);
    }
  });
}

const REVIEW = { file: "review.html" };

test("the page opens on Now, which says what `status --json` does", REVIEW, async (page) => {
  const status = JSON.parse(readFileSync(join(FOLDER, "status.json"), "utf8"));
  assert.equal(await page.locator("main > section").first().getAttribute("id"), "now");
  /** @type {(list: any[], field: string) => string[]} */
  const each = (list, field) => list.map((item) => item[field]).filter(Boolean);
  const sessions = each(status.sessions, "name").map((name) => `session ${name}`);
  assert.deepEqual(await shown(page, "#now h3"), [...each(status.agents, "name"), ...sessions]);
  assert.deepEqual(await shown(page, "#now .next"), each(status.agents, "next"));
  assert.deepEqual(await shown(page, "#now .blocker"), each(status.agents, "blockers").flat());
  const overdue = [...each(status.overdue_promises, "text"), ...each(status.overdue_documents, "subject")];
  assert.equal(overdue.length, 4);
  assert.deepEqual((await shown(page, "#now .overdue a")).sort(), overdue.sort());
  assert.match((await shown(page, "#now .unsynced")).join(), /Never pushed/);
  const [agent, session] = await shown(page, "#now .objective");
  assert.match(agent, /Make refunds idempotent\.\s+Keep the ledger table as it is\./);
  assert.match(session, /^Fix the rounding.*never touch the tax tables$/);
});

test("a session has a mark in its person's lane, which leads to what was asked", REVIEW, async (page) => {
  await page.click("[data-lane='Ada Lovelace'] a.session");
  await page.waitForSelector("#sessions details[open]:target");
  await page.click("#sessions summary:has-text('Conversation')");
  assert.equal((await shown(page, ".request"))[1].trim(), "Now the invoice");
  assert.doesNotMatch(await page.content(), /!-- atwz/);
});

test("a person goes by their git identity", REVIEW, async (page) => {
  assert.deepEqual(await shown(page, "#decisions .meta bdi"), ["Ada Lovelace"]);
  await page.selectOption("#agent", "Grace Hopper");
  assert.match((await shown(page, "#documents summary")).join(), /^Use the new logo[^]*Grace Hopper → shop-ui/);
});

test("a thread is open while a reply is, and an overdue document is marked", REVIEW, async (page) => {
  assert.deepEqual(await shown(page, "#documents summary:has-text('Ship refunds') .tag"), ["overdue", "open reply"]);
  assert.deepEqual(await shown(page, "#documents summary:has-text('Rotate') .tag"), ["overdue", "open"]);
});

test("a changed link target and a changed indentation are marked", REVIEW, async (page) => {
  await page.click("#checkpoints summary:has-text('3 Feb')");
  const day = "#checkpoints details:has(summary:has-text('3 Feb'))";
  assert.deepEqual(await shown(page, `${day} del mark`), ["old", "old"]);
  assert.deepEqual(await shown(page, `${day} ins mark`), ["new", "new", "␣␣", "␣␣␣␣"]);
});

test("a decision keeps its underscores, stars and links", REVIEW, async (page) => {
  assert.deepEqual(await shown(page, "#decisions h3"), ["Keep __init__.py empty, as the guide says"]);
  assert.equal(await page.getAttribute("#decisions h3 a", "href"), "https://example.com/guide");
  assert.deepEqual(await shown(page, "#decisions dd"), ["See [notes](docs/a.md) on 2*3*4"]);
});

test("documents' times are in the page's time zone", REVIEW, async (page) => {
  assert.deepEqual(await shown(page, "#documents summary:has-text('Rotate') time"), ["3 Feb, 05:30"]);
});

test("links outlast a rename, and the new name is used throughout", REVIEW, async (page) => {
  const before = readFileSync(join(FOLDER, "before.html"), "utf8");
  const anchors = Array.from(before.matchAll(/ id="((?:agent|checkpoint|promise|document|decision)-[^"]+)"/g), ([, id]) => id);
  assert.ok(anchors.length >= 12);
  assert.deepEqual(await page.evaluate((ids) => ids.filter((id) => !document.getElementById(id)), anchors), []);
  await page.selectOption("#agent", "shop-refunds");
  assert.equal((await shown(page, "#documents summary:has-text('→ shop-refunds')")).length, 2);
});

test("an agent's filter has documents that it is copied on, and promises made to it", REVIEW, async (page) => {
  await page.selectOption("#agent", "billing");
  assert.deepEqual(await shown(page, "#documents summary b"), ["Rotate the keys"]);
  await page.selectOption("#agent", "shop-ui");
  assert.match((await shown(page, "#promises article")).join(), /Publish the refund schema/);
});

test("any two days can be compared", REVIEW, async (page) => {
  await page.selectOption(".chooser .from", "Mon 1 Feb, 18:00");
  await page.selectOption(".chooser .to", "Thu 4 Feb, 18:00");
  assert.deepEqual(await shown(page, ".chooser del mark"), ["three", "old", "old"]);
  assert.deepEqual(await shown(page, ".chooser ins mark"), ["five", "new", "new", "␣␣", "␣␣␣␣"]);
  await page.selectOption(".chooser .from", "Thu 4 Feb, 18:00");
  assert.deepEqual(await shown(page, ".chooser .comparison"), ["The two say the same."]);
});

test("a phone shows both dates of a comparison", { ...PHONE, ...REVIEW }, async (page) => {
  assert.deepEqual(await shown(page, ".sides time"), ["3 Feb, 18:00", "4 Feb, 18:00"]);
});

test("search highlights its matches, also in folded items, until it is cleared", REVIEW, async (page) => {
  const text = await page.textContent("main");
  await page.fill("#search", "ANNOUNCES ship");
  assert.deepEqual(new Set(await shown(page, "#documents mark.hit")), new Set(["Ship", "announces"]));
  await page.keyboard.press("Escape");
  assert.equal(await page.locator("mark.hit, #documents details[open]").count(), 0);
  assert.equal(await page.textContent("main"), text);
});

const IMPORTED = { file: "imported.html" };
const REFUNDS = "#sessions details[id]:has(> summary:has-text('Add refunds'))";

/** @type {(page: Page, selector: string) => Promise<string[]>} */
const trimmed = async (page, selector) => (await shown(page, selector)).map((text) => text.trim());

/** @type {(page: Page, selector: string) => Promise<boolean>} */
const isInSight = (page, selector) => page.evaluate((selector) =>
  Array.from(document.querySelectorAll(selector)).some((element) => {
    const box = element.getBoundingClientRect();
    return element.checkVisibility() && box.top >= 0 && box.bottom <= window.innerHeight;
  }), selector);

/** @type {(page: Page, from: number, to: number) => Promise<void>} */
const choose = async (page, from, to) => {
  for (const [side, day] of [["from", from], ["to", to]]) {
    const value = await page.getAttribute(`.chooser .${side} option:has-text(' ${day} Feb')`, "value");
    await page.selectOption(`.chooser .${side}`, value);
  }
};

test("a line of work shows its ending, commits, files, plan and conversation", IMPORTED, async (page) => {
  await unfold(page);
  assert.deepEqual(await trimmed(page, `${REFUNDS} > summary b`), ["Add refunds to the <b>ledger</b>"]);
  assert.deepEqual(await trimmed(page, `${REFUNDS} .ending`), ["Refunds work, and are idempotent."]);
  assert.deepEqual(await trimmed(page, `${REFUNDS} .commits`), ["5be01aa Refund whole orders"]);
  assert.deepEqual(await trimmed(page, `${REFUNDS} .files`), ["src/kestrel.rs"]);
  assert.match(await page.innerText(`${REFUNDS} .plan`), /Credit the ledger once/);
  const conversation = (await shown(page, `${REFUNDS} .turn`)).join();
  assert.match(conversation, /hi[^]*Hello![^]*cargo test \(failed\)[^]*libledger[^]*commit this[^]*It is committed/);
});

test("a search for a file's name finds the sessions that changed it", IMPORTED, async (page) => {
  await page.fill("#search", "kestrel.rs");
  assert.deepEqual(await shown(page, "[data-count=sessions]"), ["2"]);
  assert.deepEqual(await shown(page, ".files mark.hit"), ["kestrel.rs", "kestrel.rs"]);
});

test("none of a hundred requests is dropped", IMPORTED, async (page) => {
  assert.equal(await page.locator(".request:has-text('Translate page')").count(), 100);
});

test("an agent with no checkpoint shows its work", IMPORTED, async (page) => {
  assert.match(await page.innerText("#now [data-agents=billing].worker"), /February invoices[^]*Forty invoices are printed/);
  await page.click("#now .worker[data-agents=billing] a:has-text('1 turn')");
  await page.waitForSelector("#sessions details[open][data-agents=billing]:target");
});

test("the page says that it holds private sessions", IMPORTED, async (page) => {
  assert.match(await page.innerText("header .privacy"), /holds 3 private sessions.*--shared-only/);
});

test("a page can be made without them", { file: "shared.html" }, async (page) => {
  assert.deepEqual(await trimmed(page, "#sessions summary > span > b"), ["Describe the public roadmap"]);
  assert.doesNotMatch(await page.content(), /kestrel|Add refunds|Translate|February invoices|aaaaaaaa|This machine/);
});

test("Compare shows of any two days what `atwz diff` does", IMPORTED, async (page) => {
  /** @type {(text: string) => string} */
  const letters = (text) => text.replace(/^\s*- /gm, "").replace(/[\s|]/g, "");
  for (const [from, to] of [[2, 3], [2, 4], [2, 5], [3, 4], [3, 5], [4, 5]]) {
    /** @type {{heading: string, change: string, blocks: {change: string, spans: {change: string, text: string}[]}[]}[]} */
    const sections = JSON.parse(readFileSync(join(FOLDER, `diff-${from}-${to}.json`), "utf8")).sections;
    const changed = sections.filter((section) => section.change !== "same");
    const blocks = changed.flatMap((section) => section.blocks).filter((block) => block.change !== "same");
    assert.ok(blocks.length > 0);
    await choose(page, from, to);
    assert.deepEqual(await trimmed(page, ".chooser h4"), changed.map((section) => section.heading));
    for (const [tag, own] of [["del", "removed"], ["ins", "added"]]) {
      const texts = blocks.map((block) => block.spans.filter((span) => [own, "same"].includes(span.change)).map((span) => span.text).join(""));
      assert.equal(letters((await shown(page, `.chooser ${tag}`)).join("")), letters(texts.join("\n")));
      const words = blocks.filter((block) => block.change === "edited").flatMap((block) => block.spans).filter((span) => span.change === own);
      assert.deepEqual(await shown(page, `.chooser ${tag} mark`), words.map((span) => span.text));
    }
  }
});

test("Compare sees steps that swap places or headings, and a sign that turns round", IMPORTED, async (page) => {
  await choose(page, 2, 3);
  assert.deepEqual(await trimmed(page, ".chooser h4"), ["Next"]);
  await choose(page, 3, 4);
  assert.deepEqual(await trimmed(page, ".chooser h4"), ["Passing", "Failing"]);
  await choose(page, 5, 4);
  assert.deepEqual(await shown(page, ".chooser del mark"), [">", "customer", "3"]);
  assert.deepEqual(await shown(page, ".chooser ins mark"), ["<", "shopper", "5"]);
});

test("a changed table keeps its columns, and a changed item its depth", IMPORTED, async (page) => {
  const day = "#checkpoints details[open]";
  assert.deepEqual(await shown(page, `${day} ins td`), ["refund", "5 s"]);
  const [head, cell] = await Promise.all(["th:text('Timeout')", "ins td:has(mark)"].map((it) => page.locator(`${day} ${it}`).last().boundingBox()));
  assert.ok(head && cell && Math.abs(head.x - cell.x) < 1);
  assert.deepEqual(await shown(page, `${day} ins li li mark`), ["shopper"]);
  assert.doesNotMatch(await page.innerText(day), /\|/);
});

test("Now warns of what `status` does, and its next step is not a ticked one", IMPORTED, async (page) => {
  const warnings = (await shown(page, "#now .warning")).join("\n");
  assert.match(warnings, /overlap: scope of shop-api and shop-ui: src\/refunds/);
  assert.match(warnings, /not understood: .*shop-ui\/working-context\.md/);
  assert.match(await page.innerText("#now .worker[data-agents=shop-api] .open"), /1 new rule/);
  assert.deepEqual(await trimmed(page, "#now .next"), ["Deploy the service"]);
});

test("a reply keeps its subject, type, priority and status, and a path its backslashes", IMPORTED, async (page) => {
  await unfold(page);
  assert.match(await page.innerText("#documents article:has(h4)"), /The gateway is down\s+err[^]*high\s+withdrawn/);
  assert.ok((await page.innerText("#documents")).includes("C:\\Users\\_build\\*.log"));
});

test("a retraction is listed, but not counted as a decision", IMPORTED, async (page) => {
  assert.match(await page.innerText("header"), /3 decisions made/);
  assert.deepEqual((await trimmed(page, "#decisions .tag")).sort(), ["retracted", "retraction", "superseded"]);
  await page.selectOption("#agent", "billing");
  assert.deepEqual(await shown(page, "[data-count=decisions]"), ["3"]);
});

test("a decision stands on a page that ends before it was replaced", { file: "until.html" }, async (page) => {
  assert.equal((await shown(page, "#decisions h3")).length, 2);
  assert.equal(await page.locator(".superseded").count(), 0);
});

test("search and the filter narrow what waits for you", IMPORTED, async (page) => {
  await page.fill("#search", "bank");
  assert.deepEqual(await shown(page, ".for-user a"), ["Choose a bank"]);
  await page.keyboard.press("Escape");
  await page.selectOption("#agent", "billing");
  assert.deepEqual(await shown(page, ".for-user a"), ["Approve the budget"]);
});

test("a date of another year says so", IMPORTED, async (page) => {
  assert.deepEqual(await shown(page, ".for-user time"), ["20 Dec 2026, 09:00", "1 Feb, 09:00"]);
});

test("a search from far down the page brings a match into sight, or says that there is none", IMPORTED, async (page) => {
  for (const [words, expected] of [["bank", "mark.hit"], ["pennies", "mark.hit"], ["zzzz", ".no-match"]]) {
    await page.keyboard.press("Escape");
    await page.locator("#search").blur();
    await page.evaluate(() => window.scrollTo(0, document.body.scrollHeight));
    await page.keyboard.type(`/${words}`);
    assert.ok(await isInSight(page, expected), words);
  }
});

test("Enter moves the focus from match to match, and with Shift back", IMPORTED, async (page) => {
  await page.fill("#search", "kestrel");
  const count = await page.locator("mark.hit").count();
  assert.equal(count, 4);
  for (const [key, place] of [["Enter", 0], ["Enter", 1], ["Shift+Enter", 0], ["Shift+Enter", 3], ["Enter", 0]]) {
    await page.keyboard.press(key);
    assert.equal(await page.evaluate(() => Array.from(document.querySelectorAll("mark.hit")).indexOf(document.activeElement)), place);
    assert.ok(await isInSight(page, "mark.hit:focus"));
  }
});

test("a phone shows the whole of each day that is chosen", { ...PHONE, ...IMPORTED }, async (page) => {
  const cut = await page.evaluate(() => Array.from(document.querySelectorAll(".chooser select")).filter((select) => {
    const width = select.getBoundingClientRect().width;
    select.style.maxWidth = "none";
    return select.getBoundingClientRect().width > width || select.getBoundingClientRect().right > 360;
  }).length);
  assert.equal(cut, 0);
});

for (const file of ["report.html", "review.html", "markup.html", "imported.html"]) {
  test(`${file} fits a phone`, { ...PHONE, file }, async (page) => {
    await unfold(page);
    const overflowing = await page.evaluate(() =>
      Array.from(document.querySelectorAll("html, .card")).filter((box) => box.scrollWidth > 360).length);
    assert.equal(overflowing, 0);
    await page.screenshot({ path: join(FOLDER, `phone-${file}.png`), fullPage: true });
  });
}

for (const [colorScheme, file] of /** @type {const} */ ([["light", "report.html"], ["dark", "report.html"], ["light", "review.html"], ["dark", "review.html"], ["light", "imported.html"], ["dark", "imported.html"]])) {
  test(`all text of ${file} has a contrast of 4.5 in ${colorScheme}`, { colorScheme, file }, async (page) => {
    await unfold(page);
    const { page: brightness, faint } = await page.evaluate(() => {
      /** @type {(colour: string) => number} */
      const luminance = (colour) => {
        const [r, g, b] = (colour.match(/[\d.]+/g) ?? []).map((part) => Number(part) / (colour.startsWith("rgb") ? 255 : 1))
          .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b;
      };
      /** @type {(element: Element) => number} */
      const background = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return /rgba|\//.test(colour) && element.parentElement ? background(element.parentElement) : luminance(colour);
      };
      const texts = Array.from(document.querySelectorAll("body :not(script)")).filter((element) =>
        Array.from(element.childNodes).some((node) => node instanceof Text && node.data.trim()));
      const faint = texts.filter((element) => {
        const [low, high] = [luminance(getComputedStyle(element).color), background(element)].sort((a, b) => a - b);
        return (high + 0.05) / (low + 0.05) < 4.5;
      });
      return { page: background(document.body), faint: faint.map((element) => element.outerHTML) };
    });
    assert.deepEqual(faint, []);
    assert.equal(brightness > 0.5, colorScheme === "light");
    await page.screenshot({ path: join(FOLDER, `${colorScheme}-${file}.png`), fullPage: true });
  });
}

test("the page reads without JavaScript", { javaScriptEnabled: false }, async (page) => {
  assert.equal((await shown(page, "#decisions h3")).length, 3);
  assert.equal(await page.isVisible("#search"), false);
});

/**
 * Every test also fails on a script error, a policy violation, or a request for anything but the page.
 * @returns {Promise<void>}
 */
async function main() {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: OFFLINE_FLAGS });
  let failed = 0;
  for (const { name, setting: { file = "report.html", ...options }, body } of tests) {
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, offline: true, ...options });
    const url = pathToFileURL(join(FOLDER, file)).href;
    /** @type {string[]} */
    const surprises = [];
    page.on("request", (request) => request.url().startsWith(url) || surprises.push(request.url()));
    page.on("pageerror", (error) => surprises.push(error.message));
    page.on("console", (message) => surprises.push(message.text()));
    try {
      await page.goto(url);
      await body(page);
      assert.deepEqual(surprises, []);
      console.log(`ok      ${name}`);
    } catch (error) {
      failed += 1;
      console.log(`FAILED  ${name}\n${error}`);
    }
    await page.close();
  }
  await browser.close();
  console.log(`${tests.length - failed} passed, ${failed} failed`);
  process.exitCode = failed ? 1 : 0;
}

main();
