// @ts-check
// Uses the pages that zone.sh wrote as a person would: by mouse, by keyboard, on a phone, in the dark.
"use strict";

const assert = require("node:assert/strict");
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
  assert.deepEqual((await shown(page, "[data-lane] b")).sort(), ["billing", "shop", "shop-api", "shop-ui", "user"]);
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
  await page.focus("#agent");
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

for (const file of ["report.html", "markup.html"]) {
  test(`${file} fits a phone`, { ...PHONE, file }, async (page) => {
    await unfold(page);
    const overflowing = await page.evaluate(() =>
      Array.from(document.querySelectorAll("html, .card")).filter((box) => box.scrollWidth > 360).length);
    assert.equal(overflowing, 0);
    await page.screenshot({ path: join(FOLDER, `phone-${file}.png`), fullPage: true });
  });
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`all text has a contrast of 4.5 in ${colorScheme}`, { colorScheme }, async (page) => {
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
    await page.screenshot({ path: join(FOLDER, `${colorScheme}.png`), fullPage: true });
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
